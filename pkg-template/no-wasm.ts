// The main entry point, on the Rust compiled to JavaScript. Its types are those of index.ts.
import { assemble } from './client.js';
import type { CoreModule } from './engine.js';
import type { link } from './generated/client.js';
import * as build from './generated/client-js.js';
import type { ClientConfig } from './generated/options.js';
import { once, startJavaScript } from './load.js';
import type { Client } from './types.js';

export * from './public.js';

const loadCore: () => CoreModule = /* @__PURE__ */ once((): CoreModule => startJavaScript<typeof link>(build));

export function createClient(config: ClientConfig = {}): Client {
  return assemble(loadCore, config);
}

export const resilientFetch: Client = /* @__PURE__ */ assemble(loadCore);
