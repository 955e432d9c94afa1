import { assemble } from './client.js';
import { Core, initSync } from './generated/client.js';
import { inlinedWasm } from './generated/client-wasm.js';
import type { ClientConfig } from './generated/options.js';
import { loader } from './load.js';
import type { Client } from './types.js';

export { type ErrorCode, type Outcome, ResilienceError } from './error.js';
export type * from './events.js';
export type * from './generated/options.js';
export type * from './types.js';
export type * from './values.js';

const loadCore: () => typeof Core = /* @__PURE__ */ loader(initSync, inlinedWasm, Core);

/**
 * Makes a client with its own configuration and state.
 * @throws {TypeError} On a wrong option, naming its path.
 * @example
 * const api = createClient({
 *   baseUrl: 'https://shop.example',
 *   endpoints: { 'GET /stats/:repo': { stale: { scope: 'public' } }, 'POST /payments': { idempotencyKey: true } },
 * });
 */
export function createClient(config: ClientConfig = {}): Client {
  return assemble(loadCore, config);
}

/**
 * A ready-made client: `fetch` with timeouts, safe retries, a circuit breaker and a bulkhead. It needs no set-up.
 * @example const response = await resilientFetch('/api/ping');
 */
export const resilientFetch: Client = /* @__PURE__ */ assemble(loadCore);
