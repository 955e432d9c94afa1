import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { WASM_TARGET } from '../setup/rust.js';
import { capture, root, run } from '../shell.js';
import { filesIn, generated, holds, replaceFile, withScratchFolder } from './files.js';
import { inlineWasm } from './inline.js';

const BINDGEN_FLAGS = [
  '--target=web',
  '--omit-default-module-path',
  '--remove-name-section',
  '--remove-producers-section',
];
const WASM_FEATURES = ['bulk-memory', 'nontrapping-float-to-int', 'reference-types', 'multivalue', 'sign-ext'];

/** Builds one Cargo feature into `<module>.js`, `<module>.d.ts` and `<module>-wasm.ts` in the generated folder. */
export function buildWasmModule(module) {
  const stampFile = join(generated, `${module}.stamp`);
  const stamp = stampOfInputs();
  const glue = [`${module}.js`, `${module}.d.ts`];
  const inlined = `${module}-wasm.ts`;
  if (holds(stampFile, stamp) && [...glue, inlined].every((name) => existsSync(join(generated, name)))) return;

  const compiled = compile(module);
  withScratchFolder((scratch) => {
    const wasm = join(scratch, `${module}_bg.wasm`);
    run('wasm-bindgen', [compiled, ...BINDGEN_FLAGS, '--out-name', module, '--out-dir', scratch]);
    const features = WASM_FEATURES.map((feature) => `--enable-${feature}`);
    const names = capture('wasm-opt', [
      wasm,
      '-Oz',
      '--minify-imports-and-exports-and-modules',
      ...features,
      '-o',
      wasm,
    ]);
    const [script, types] = glue.map((name) => readFileSync(join(scratch, name), 'utf8'));
    replaceFile(join(generated, glue[0]), withShortNames(script, JSON.parse(names)));
    replaceFile(join(generated, glue[1]), types);
    replaceFile(join(generated, inlined), inlineWasm(readFileSync(wasm)));
  });
  replaceFile(stampFile, stamp);
}

// Each import and export has a hash in its name, which no compression can shorten, in both the wasm and its glue.
function withShortNames(glue, { imports, exports }) {
  const importNames = new Map(imports.map(([, long, short]) => [long, short]));
  const exportNames = new Map(exports);
  return glue
    .replace(/\b(__wb\w+): /g, (whole, name) => (importNames.has(name) ? `${importNames.get(name)}: ` : whole))
    .replace(/\bwasm\.(\w+)/g, (whole, name) => (exportNames.has(name) ? `wasm.${exportNames.get(name)}` : whole))
    .replace(`"${imports[0][0]}":`, 'a:');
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
