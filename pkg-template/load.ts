/** The JavaScript that wasm-bindgen writes for a module. */
type Start = (options: { module: BufferSource }) => unknown;

/**
 * Gives a function that starts an inlined wasm module on its first call, and returns `exported` on every call.
 * So there is nothing to await, and nothing for a bundler to find.
 */
export function loader<Exported>(start: Start, base64: string, exported: Exported): () => Exported {
  let isLoaded: boolean = false;
  return (): Exported => {
    if (!isLoaded) {
      const text: string = atob(base64);
      const module: Uint8Array<ArrayBuffer> = new Uint8Array(text.length);
      for (let at: number = 0; at < text.length; at++) module[at] = text.charCodeAt(at);
      start({ module });
      isLoaded = true;
    }
    return exported;
  };
}
