// The outbox, on the Rust compiled to JavaScript. Its types are those of outbox.ts.
import type { OutboxOptions } from './generated/options.js';
import type { link } from './generated/outbox.js';
import * as build from './generated/outbox-js.js';
import { once, startJavaScript } from './load.js';
import { assemble } from './outbox/assemble.js';
import type { OutboxModule } from './outbox/engine.js';
import type { Outbox } from './outbox/types.js';
import type { Client } from './types.js';

export { OutboxError } from './outbox/error.js';

const load: () => OutboxModule = /* @__PURE__ */ once((): OutboxModule => startJavaScript<typeof link>(build));

export function createOutbox(client: Client, options: OutboxOptions = {}): Outbox {
  return assemble(load, client, options);
}
