// The files that a page loads its core from, as steps for the fault server.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { held } from '../support/index.js';
import { fromTestScript } from './app.js';

export const CHUNK = '/dist/generated/client-js.js';
export const WASM = '/dist/generated/client.wasm';
export const script = (body) => ({ body, headers: { 'content-type': 'text/javascript' } });
export const packed = (path) => readFileSync(join(fromTestScript('RESILIENT_FETCH_PACKAGE'), path));
export const chunk = script(packed(CHUNK));

export const removeWasm = (tab) => tab.run(() => delete globalThis.WebAssembly);

/** Takes WebAssembly away and holds the JavaScript build back. Gives the function that lets it load. */
export async function holdChunk({ server, tab }) {
  const { step, release } = held(chunk);
  server.route(CHUNK, step);
  await removeWasm(tab);
  return release;
}
