import { Core, initSync } from './generated/client.js';
import { wasmBase64 } from './generated/client-base64.js';

let isLoaded: boolean = false;

/** Starts the inlined wasm on first use, so that there is nothing to await and nothing for a bundler to find. */
export function loadCore(): typeof Core {
  if (!isLoaded) {
    const text: string = atob(wasmBase64);
    const module: Uint8Array<ArrayBuffer> = new Uint8Array(text.length);
    for (let at: number = 0; at < text.length; at++) module[at] = text.charCodeAt(at);
    initSync({ module });
    isLoaded = true;
  }
  return Core;
}
