import { join } from 'node:path';
import { build } from 'esbuild';

export const OURS = 'resilient-fetch';
export const FAULT_PEERS = ['ky', 'ky-cockatiel', 'ffetch', 'axios-retry-cache'];

/** A file in `clients/` as an app would ship it, bundled and minified. `file/entry` swaps in that entry point. */
export async function bundleClient(client) {
  const [file, entry] = client.split('/');
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, 'clients', `${file}.js`)],
    alias: entry ? { [file]: client } : {},
    bundle: true,
    minify: true,
    format: 'esm',
    // A lazy chunk, which is loaded only where WebAssembly is blocked.
    external: ['*/client-js.js'],
    write: false,
  });
  return outputFiles[0].contents;
}
