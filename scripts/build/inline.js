// The encoder for `decodeWasm` in pkg-template/decode.ts, which says why this is not base64.
const FIRST = 35;
const DIRECT = 90;

export function inlineWasm(bytes) {
  const codes = [];
  for (const byte of bytes) {
    if (byte >= DIRECT) codes.push(FIRST + DIRECT - 1 + Math.floor(byte / DIRECT));
    codes.push(FIRST + (byte % DIRECT));
  }
  return `export const inlinedWasm: string = ${JSON.stringify(Buffer.from(codes).toString('latin1'))};\n`;
}
