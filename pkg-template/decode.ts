const FIRST: number = 35;
const DIRECT: number = 90;

/**
 * A byte below 90 is one ASCII character, and any other is two. Base64 would spell the same bytes in three ways,
 * by their position, and so make the compressed download a fifth larger.
 */
export function decodeWasm(inlined: string): Uint8Array<ArrayBuffer> {
  const codes: Uint8Array<ArrayBuffer> = new TextEncoder().encode(inlined);
  let length: number = 0;
  for (let at: number = 0; at < codes.length; at++) {
    const code: number = (codes[at] as number) - FIRST;
    codes[length++] = code < DIRECT ? code : (code - DIRECT + 1) * DIRECT + (codes[++at] as number) - FIRST;
  }
  return codes.subarray(0, length);
}
