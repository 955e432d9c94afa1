import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { capture, findOnPath, root, run, ScriptError, succeeds } from '../shell.js';
import { installFromCondaForge, isCached, useCached } from './cache.js';

export const WASM_TARGET = 'wasm32-unknown-unknown';

const CONDA_RUST = '1.96.0';
const CONDA_FOLDER = `conda-${CONDA_RUST}`;
const CONDA_PACKAGES = [`rust=${CONDA_RUST}`, `rust-std-${WASM_TARGET}=${CONDA_RUST}`];
const RUSTUP_COMPONENTS = [`rust-std-${WASM_TARGET}`, 'clippy', 'rustfmt'];

/** Puts on PATH a Rust that can build wasm, and the wasm-bindgen that matches Cargo.lock. */
export function setUpRust() {
  if (!setUpRustup()) setUpCondaRust();
  const version = wasmBindgenVersion();
  useCached(`wasm-bindgen-${version}`, (folder) =>
    run('cargo', ['install', 'wasm-bindgen-cli', '--locked', '--version', version, '--root', folder]),
  );
}

function wasmBindgenVersion() {
  return readFileSync(join(root, 'Cargo.lock'), 'utf8').match(/name = "wasm-bindgen"\s+version = "(.+)"/)[1];
}

function setUpRustup() {
  if (!succeeds('rustup', ['which', 'cargo'])) return false;
  const installed = capture('rustup', ['component', 'list', '--installed']);
  const missing = RUSTUP_COMPONENTS.filter((component) => !installed.includes(component));
  if (missing.length === 0) return true;
  // A cached conda toolchain means that rustup failed here before; asking again would slow every run.
  if (isCached(CONDA_FOLDER)) return false;
  console.error(`Asking rustup for ${missing.join(', ')}`);
  return succeeds('rustup', ['component', 'add', ...missing]);
}

function setUpCondaRust() {
  useCached(CONDA_FOLDER, (folder) => {
    if (!findOnPath('micromamba')) {
      throw new ScriptError(
        `The build needs Rust with the ${WASM_TARGET} target. Install rustup or micromamba and try again.\n` +
          `With rustup, this must succeed: rustup component add ${RUSTUP_COMPONENTS.join(' ')}`,
      );
    }
    installFromCondaForge(folder, CONDA_PACKAGES);
  });
  if (!findOnPath('cc')) useCondaCompiler();
}

// Build scripts need a linker and a C compiler. On Linux conda's Rust brings them, under a prefixed name.
function useCondaCompiler() {
  const host = capture('rustc', ['--print', 'host-tuple']).trim();
  const prefix = host.replace('unknown', 'conda');
  process.env[`CARGO_TARGET_${host.toUpperCase().replaceAll('-', '_')}_LINKER`] ??= `${prefix}-cc`;
  process.env.CC ??= `${prefix}-cc`;
  process.env.AR ??= `${prefix}-ar`;
}
