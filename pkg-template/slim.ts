// The main entry point, with the wasm as a file of its own. Its types are those of index.ts.
import { assemble } from './client.js';
import { CrashGuard } from './crash-guard.js';
import type { CoreModule } from './engine.js';
import { link } from './generated/client.js';
import type { ClientConfig } from './generated/options.js';
import { type JavaScriptBuild, type Loader, withFallback } from './load.js';
import { send } from './send.js';
import type { Client } from './types.js';

export * from './public.js';

const DOWNLOAD_LIMIT: number = 30_000;

const loadCore: Loader<CoreModule> = /* @__PURE__ */ withFallback(
  fetchWasm,
  (): Promise<JavaScriptBuild<typeof link>> => import('./generated/client-js.js'),
);

async function fetchWasm(): Promise<CoreModule> {
  const { imports, start }: ReturnType<typeof link> = link(new CrashGuard());
  const { href }: URL = new URL('./generated/client.wasm', import.meta.url);
  try {
    // Through `send`, since the global `fetch` may be a client that is waiting for this very file.
    const file: Promise<WebAssembly.WebAssemblyInstantiatedSource> = WebAssembly.instantiateStreaming(
      send(undefined, href, { signal: AbortSignal.timeout(DOWNLOAD_LIMIT) }),
      imports,
    );
    return start((await file).instance);
  } catch (cause: unknown) {
    console.warn(`resilient-fetch: ${href} did not start, so the larger JavaScript build is loaded instead`, cause);
    throw cause;
  }
}

export function createClient(config: ClientConfig = {}): Client {
  return assemble(loadCore, config);
}

export const resilientFetch: Client = /* @__PURE__ */ assemble(loadCore);
