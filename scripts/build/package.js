import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setUpPackages } from '../setup/node.js';
import { setUpRust } from '../setup/rust.js';
import { capture, root, run } from '../shell.js';
import { generated, replaceFile, replaceFolder, withScratchFolder } from './files.js';
import { buildWasmModule } from './wasm.js';

/** Cargo features that each become wasm of their own. */
const WASM_MODULES = ['client', 'outbox', 'review', 'chaos'];
/** Those that apps ship, and so must also run where WebAssembly does not. */
const JAVASCRIPT_MODULES = ['client', 'outbox'];
/** Files in pkg-template/ that package.json exports. */
const ENTRIES = ['index.ts', 'no-wasm.ts', 'slim.ts'];
/** Entries that need no class in common with the client. Bundled apart, they split no chunk off it for pages to fetch. */
const STANDALONE_ENTRIES = [
  'outbox.ts',
  'no-wasm-outbox.ts',
  'review.ts',
  'testing.ts',
  'otel.ts',
  'devtools.ts',
  'cli/main.ts',
];
/** Generated from the options that Rust declares. */
const OPTION_TYPES = ['options.ts', 'review-options.ts', 'chaos-options.ts'];

/** Installs what the build needs, then builds dist/. */
export function buildPackage() {
  setUpPackages();
  setUpRust();
  for (const file of OPTION_TYPES) {
    replaceFile(join(generated, file), capture('cargo', ['run', '--example', 'option_types', file]));
  }
  for (const module of WASM_MODULES) buildWasmModule(module, JAVASCRIPT_MODULES.includes(module));
  withScratchFolder((scratch) => {
    bundle(scratch);
    declareTypes(scratch);
    replaceFolder(join(root, 'dist'), scratch);
  });
}

function bundle(folder) {
  const format = ['--bundle', '--format=esm', '--target=es2022', '--packages=external', '--external:*-js.js'];
  const output = ['--log-level=warning', '--outbase=pkg-template', `--outdir=${folder}`];
  const paths = (entries) => entries.map((entry) => join('pkg-template', entry));
  // Splitting gives these entries one copy of what they share, so `instanceof ResilienceError` holds across them.
  run('esbuild', [...paths(ENTRIES), '--splitting', ...format, ...output]);
  run('esbuild', [...paths(STANDALONE_ENTRIES), ...format, ...output]);
  // These are copied, so that they stay minified and keep their names.
  for (const name of ['client.wasm', ...JAVASCRIPT_MODULES.map((module) => `${module}-js.js`)]) {
    cpSync(join(generated, name), join(folder, 'generated', name));
  }
}

function declareTypes(folder) {
  run('tsc', ['--noEmit', 'false', '--noCheck', '--declaration', '--emitDeclarationOnly', '--outDir', folder]);
  for (const module of WASM_MODULES) {
    cpSync(join(generated, `${module}.d.ts`), join(folder, `generated/${module}.d.ts`));
  }
}
