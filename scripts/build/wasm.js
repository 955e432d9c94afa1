import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { WASM_TARGET } from '../setup/rust.js';
import { capture, root, run } from '../shell.js';
import { filesIn, generated, holds, replaceFile, withScratchFolder } from './files.js';
import { bind, MINIFY_NAMES, withShortNames } from './glue.js';
import { inlineWasm } from './inline.js';
import { asJavaScript, skipsJavaScript } from './javascript.js';

const WASM_FEATURES = ['bulk-memory', 'nontrapping-float-to-int', 'reference-types', 'multivalue', 'sign-ext'];
// These save 1.5 KB over `-Oz` alone. The lowest kilobyte of memory is the far end of Rust's stack.
const SHRINK = ['--low-memory-unused', '-Oz', '--flatten', '--rereloop', '-Oz', '-Oz'];

/**
 * Builds one Cargo feature into the generated folder: `<module>.js`, its types, `<module>.wasm`, the same inlined as
 * `<module>-wasm.ts`, and if asked the same compiled to JavaScript as `<module>-js.js`.
 */
export function buildWasmModule(module, alsoAsJavaScript) {
  const stampFile = join(generated, `${module}.stamp`);
  const stamp = stampOfInputs() + (alsoAsJavaScript && skipsJavaScript ? ' without JavaScript' : '');
  const outputs = ['.js', '.d.ts', '.wasm', '-wasm.ts', ...(alsoAsJavaScript ? ['-js.js', '-js.d.ts'] : [])];
  if (holds(stampFile, stamp) && outputs.every((ending) => existsSync(join(generated, module + ending)))) return;

  const compiled = compile(module);
  const files = { ...asWasm(module, compiled), ...(alsoAsJavaScript && asJavaScript(module, compiled)) };
  for (const ending of outputs) replaceFile(join(generated, module + ending), files[ending]);
  replaceFile(stampFile, stamp);
}

function asWasm(module, compiled) {
  return withScratchFolder((scratch) => {
    const { wasm, glue, types } = bind(module, compiled, scratch);
    const features = WASM_FEATURES.map((feature) => `--enable-${feature}`);
    const names = capture('wasm-opt', [wasm, ...SHRINK, MINIFY_NAMES, ...features, '-o', wasm]);
    const bytes = readFileSync(wasm);
    return { '.js': withShortNames(glue, names), '.d.ts': types, '.wasm': bytes, '-wasm.ts': inlineWasm(bytes) };
  });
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

// Cargo keeps one build of a cdylib, so left to itself it would compile every module afresh each time.
function stampOfInputs() {
  const manifests = ['Cargo.toml', 'Cargo.lock', '.cargo/config.toml', 'node_modules/binaryen/package.json'];
  const sources = ['src', 'scripts/build'].flatMap((folder) =>
    filesIn(join(root, folder)).map((name) => join(folder, name)),
  );
  const hash = createHash('sha256').update(capture('rustc', ['--version']));
  for (const file of [...manifests, ...sources].sort()) hash.update(file).update(readFileSync(join(root, file)));
  return hash.digest('hex');
}
