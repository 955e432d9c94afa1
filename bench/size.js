import { brotliCompressSync } from 'node:zlib';
import { ALL_CLIENTS, bundleClient } from './clients.js';

export const size = {
  title: 'Size',
  clients: ALL_CLIENTS.filter((client) => client !== 'fetch'),
  untimed: true,
  parameters: {},
  columns: { minified: 'Minified (KB)', brotli: 'Brotli (KB)' },
  async measure({ clients }) {
    const bundles = await Promise.all(clients.map(bundleClient));
    return bundles.map((code) => ({ minified: code.length / 1000, brotli: brotliCompressSync(code).length / 1000 }));
  },
  targets: (ours) => [{ text: 'KB, minified and brotli', value: ours.brotli, atMost: 45 }],
};
