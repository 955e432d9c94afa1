import type { OutboxOptions } from './generated/options.js';
import { link } from './generated/outbox.js';
import { inlinedWasm } from './generated/outbox-wasm.js';
import { type JavaScriptBuild, type Loader, startInlined, withFallback } from './load.js';
import { assemble } from './outbox/assemble.js';
import type { OutboxModule } from './outbox/engine.js';
import type { Outbox } from './outbox/types.js';
import type { Client } from './types.js';

export type { OutboxOptions } from './generated/options.js';
export { OutboxError, type OutboxErrorCode } from './outbox/error.js';
export type * from './outbox/types.js';

const load: Loader<OutboxModule> = /* @__PURE__ */ withFallback(
  (): OutboxModule => startInlined(link, inlinedWasm),
  (): Promise<JavaScriptBuild<typeof link>> => import('./generated/outbox-js.js'),
);

/**
 * Makes an outbox: writes that survive being offline, reloads and crashes. It starts sending what is stored at once,
 * so make it when the app starts, in every tab.
 * @throws {TypeError} On a wrong option, if the client has no `user` and `scope` is not `'public'`, or if an open outbox
 * has the same name and another `baseUrl`.
 * @example
 * const api = createClient({ user: () => account?.id, endpoints: { 'POST /notes': { idempotencyKey: true } } });
 * const outbox = createOutbox(api);
 * await outbox.add('/notes', { method: 'POST', json: { text: 'Buy milk' } });
 */
export function createOutbox(client: Client, options: OutboxOptions = {}): Outbox {
  return assemble(load, client, options);
}
