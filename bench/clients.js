import { join } from 'node:path';
import { build } from 'esbuild';

export const OURS = 'resilient-fetch';
export const FAULT_PEERS = ['ky', 'ky-cockatiel', 'ffetch', 'axios-retry-cache'];
export const ALL_CLIENTS = [OURS, 'fetch', 'ofetch', 'cockatiel', ...FAULT_PEERS];

/** A file in `clients/` as an app would ship it: bundled for the browser and minified. */
export async function bundleClient(client) {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'clients', `${client}.js`)],
    bundle: true,
    minify: true,
    format: 'esm',
    // A lazy chunk, which is loaded only where WebAssembly is blocked.
    external: ['*/client-js.js'],
    write: false,
  });
  return outputFiles[0].contents;
}
