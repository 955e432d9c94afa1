import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { WASM_TARGET } from '../setup/rust.js';
import { capture, root, run } from '../shell.js';
import { generated, holds, replaceFile, withScratchFolder } from './files.js';

const BINDGEN_FLAGS = [
  '--target=web',
  '--omit-default-module-path',
  '--remove-name-section',
  '--remove-producers-section',
];
const WASM_FEATURES = ['bulk-memory', 'nontrapping-float-to-int', 'reference-types', 'multivalue', 'sign-ext'];

/** Builds one Cargo feature into `<module>.js`, `<module>.d.ts` and `<module>-base64.ts` in the generated folder. */
export function buildWasmModule(module) {
  const compiled = compile(module);
  const stampFile = join(generated, `${module}.stamp`);
  const stamp = hashOf([compiled, new URL(import.meta.url), join(root, 'node_modules/binaryen/package.json')]);
  const glue = [`${module}.js`, `${module}.d.ts`];
  const inlined = `${module}-base64.ts`;
  if (holds(stampFile, stamp) && [...glue, inlined].every((name) => existsSync(join(generated, name)))) return;

  withScratchFolder((scratch) => {
    const wasm = join(scratch, `${module}_bg.wasm`);
    run('wasm-bindgen', [compiled, ...BINDGEN_FLAGS, '--out-name', module, '--out-dir', scratch]);
    run('wasm-opt', [wasm, '-Oz', ...WASM_FEATURES.map((feature) => `--enable-${feature}`), '-o', wasm]);
    for (const name of glue) replaceFile(join(generated, name), readFileSync(join(scratch, name)));
    replaceFile(join(generated, inlined), `export const wasmBase64: string = '${readFileSync(wasm, 'base64')}';\n`);
  });
  replaceFile(stampFile, stamp);
}

function compile(module) {
  const target = JSON.parse(capture('cargo', ['metadata', '--no-deps', '--format-version=1'])).target_directory;
  // Cargo skips link-time optimisation when it also has to make an rlib, so ask for the cdylib alone.
  const library = ['--lib', '--crate-type=cdylib', '--no-default-features', '--features', module];
  run('cargo', ['rustc', '--release', '--target', WASM_TARGET, ...library], {
    env: { CARGO_ENCODED_RUSTFLAGS: remapFlags(target).join('\x1f') },
  });
  return join(target, WASM_TARGET, 'release/resilient_fetch.wasm');
}

// Panic locations would otherwise ship this machine's paths. The crate's own are already relative.
function remapFlags(target) {
  const folders = {
    cargo: process.env.CARGO_HOME || join(homedir(), '.cargo'),
    rust: capture('rustc', ['--print', 'sysroot']).trim(),
    target,
  };
  return Object.entries(folders).map(([name, folder]) => `--remap-path-prefix=${folder}=${name}`);
}

function hashOf(files) {
  return files.reduce((hash, file) => hash.update(readFileSync(file)), createHash('sha256')).digest('hex');
}
