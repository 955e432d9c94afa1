import { assemble } from './client.js';
import type { CoreModule } from './engine.js';
import { link } from './generated/client.js';
import { inlinedWasm } from './generated/client-wasm.js';
import type { ClientConfig } from './generated/options.js';
import { type JavaScriptBuild, type Loader, startInlined, withFallback } from './load.js';
import type { Client } from './types.js';

export * from './public.js';

const loadCore: Loader<CoreModule> = /* @__PURE__ */ withFallback(
  (): CoreModule => startInlined(link, inlinedWasm),
  (): Promise<JavaScriptBuild<typeof link>> => import('./generated/client-js.js'),
);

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
