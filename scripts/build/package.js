import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setUpPackages } from '../setup/node.js';
import { setUpRust } from '../setup/rust.js';
import { capture, root, run } from '../shell.js';
import { generated, replaceFile, replaceFolder, withScratchFolder } from './files.js';
import { buildWasmModule } from './wasm.js';

/** Cargo features that each become wasm of their own. */
const WASM_MODULES = ['client', 'review', 'chaos'];
/** Files in pkg-template/ that package.json exports. */
const ENTRIES = ['index.ts', 'review.ts', 'testing.ts', 'otel.ts', 'cli/main.ts'];
/** Generated from the options that Rust declares. */
const OPTION_TYPES = ['options.ts', 'review-options.ts', 'chaos-options.ts'];

/** Installs what the build needs, then builds dist/. */
export function buildPackage() {
  setUpPackages();
  setUpRust();
  for (const file of OPTION_TYPES) {
    replaceFile(join(generated, file), capture('cargo', ['run', '--example', 'option_types', file]));
  }
  for (const module of WASM_MODULES) buildWasmModule(module);
  withScratchFolder((scratch) => {
    bundle(scratch);
    declareTypes(scratch);
    replaceFolder(join(root, 'dist'), scratch);
  });
}

function bundle(folder) {
  const entries = ENTRIES.map((entry) => join('pkg-template', entry));
  // Splitting gives all entries one copy of what they share, so `instanceof ResilienceError` holds across them.
  const format = ['--bundle', '--splitting', '--format=esm', '--target=es2022', '--packages=external'];
  run('esbuild', [...entries, ...format, '--log-level=warning', `--outdir=${folder}`]);
}

function declareTypes(folder) {
  run('tsc', ['--noEmit', 'false', '--noCheck', '--declaration', '--emitDeclarationOnly', '--outDir', folder]);
  for (const module of WASM_MODULES) {
    cpSync(join(generated, `${module}.d.ts`), join(folder, `generated/${module}.d.ts`));
  }
}
