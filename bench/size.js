import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { root } from '../scripts/shell.js';
import { bundleClient, FAULT_PEERS, OURS } from './clients.js';

const SLIM = `${OURS}/slim`;

export const size = {
  title: 'Size',
  clients: [OURS, SLIM, 'ofetch', 'cockatiel', ...FAULT_PEERS],
  untimed: true,
  parameters: {},
  columns: { minified: 'Minified (KB)', brotli: 'Brotli (KB)' },
  measure: ({ clients }) => Promise.all(clients.map(weigh)),
  targets: (ours, others) => [
    { text: 'KB, minified and brotli', value: ours.brotli, atMost: 45 },
    ...others
      .filter(({ client }) => client === SLIM)
      .map(({ brotli }) => ({ text: 'KB of `slim` with its wasm', value: brotli, atMost: 35 })),
  ],
};

/** What is loaded before the first call, in KB. */
export async function weigh(client) {
  const files = [await bundleClient(client)];
  if (client === SLIM) files.push(readFileSync(join(root, 'dist/generated/client.wasm')));
  const total = (parts) => parts.reduce((sum, part) => sum + part.length, 0) / 1000;
  return { minified: total(files), brotli: total(files.map((file) => brotliCompressSync(file))) };
}
