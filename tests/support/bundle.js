import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';

const checkout = join(import.meta.dirname, '../..');

/** Bundles what these modules export into one file that a page can load, and gives its path. */
export async function bundle(...modules) {
  const folder = mkdtempSync(join(tmpdir(), 'bundle-'));
  process.on('exit', () => rmSync(folder, { recursive: true }));
  const outfile = join(folder, 'bundle.js');
  const contents = modules.map((module) => `export * from ${JSON.stringify(module)};`).join('\n');
  const stdin = { contents, resolveDir: checkout };
  await build({ stdin, outfile, bundle: true, format: 'esm', nodePaths: [join(checkout, 'node_modules')] });
  return outfile;
}
