// `npm test` runs every step below; `npm test -- STEP...` runs those named.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildPackage } from './build/package.js';
import { setUpBrowsers } from './setup/browsers.js';
import { setUpPackages, setUpRecentNode } from './setup/node.js';
import { setUpRust, WASM_TARGET } from './setup/rust.js';
import { capture, findOnPath, main, root, run, ScriptError } from './shell.js';

// Consumer tests use this to check the package on the user's own Node, which may be older than the tools'.
process.env.RESILIENT_FETCH_NODE = process.execPath;

const rust = once(setUpRust);
const browsers = once(setUpBrowsers);
const built = once(buildPackage);
const packed = once(pack);

const NO_WASM = { RESILIENT_FETCH_NO_WASM: '1' };

const STEPS = {
  rustfmt: { needs: [rust], run: () => check('cargo', ['fmt', '--check']) },
  clippy: { needs: [rust], run: clippy },
  biome: { needs: [setUpPackages], run: () => check('biome', ['ci', '--error-on-warnings']) },
  tsc: { needs: [built], run: () => ['.', 'pkg-template/cli'].map((project) => check('tsc', ['--project', project])) },
  types: { needs: [built], run: () => check('tsc', ['--project', 'tests/types']) },
  native: { needs: [rust], run: () => check('cargo', ['test', '--all-features']) },
  browser: { needs: [browsers, rust], run: wasmBindgenTest },
  e2e: { needs: [browsers, packed, setUpRecentNode], run: () => nodeTest('tests/e2e') },
  'e2e-no-wasm': { needs: [browsers, packed, setUpRecentNode], run: () => nodeTest('tests/e2e', NO_WASM) },
  consumer: { needs: [browsers, packed, setUpRecentNode], run: () => nodeTest('tests/consumer') },
};

await main((names) => {
  const unknown = names.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown) throw new ScriptError(`There is no step "${unknown}". The steps: ${Object.keys(STEPS).join(', ')}.`);

  const results = (names.length > 0 ? names : Object.keys(STEPS)).map(runStep);
  console.log();
  for (const { name, passed, seconds } of results) {
    console.log(`${passed ? 'ok    ' : 'FAILED'} ${name.padEnd(11)} ${seconds.toFixed(1).padStart(6)} s`);
  }
  const failed = results.filter(({ passed }) => !passed).map(({ name }) => name);
  if (failed.length > 0) throw new ScriptError(`To run the failed steps again: npm test -- ${failed.join(' ')}`);
});

// A failed check lets the later steps run; a failed set-up or build ends the run, since they would only repeat it.
function runStep(name) {
  console.log(`\n== ${name}`);
  const start = performance.now();
  for (const need of STEPS[name].needs) need();
  let passed = true;
  try {
    STEPS[name].run();
  } catch (error) {
    if (!(error instanceof ScriptError)) throw error;
    console.error(error.message);
    passed = false;
  }
  return { name, passed, seconds: (performance.now() - start) / 1000 };
}

function check(command, args, env) {
  run(command, args, { env, stdout: 'inherit' });
}

function clippy() {
  for (const target of [[], ['--target', WASM_TARGET]]) {
    check('cargo', ['clippy', ...target, '--all-targets', '--all-features', '--', '-D', 'warnings']);
  }
}

function wasmBindgenTest() {
  check('cargo', ['test', '--target', WASM_TARGET, '--test', 'browser'], {
    CHROMEDRIVER: findOnPath('chromedriver'),
    WASM_BINDGEN_TEST_WEBDRIVER_JSON: join(root, 'scripts/webdriver.json'),
    WASM_BINDGEN_TEST_TIMEOUT: '120',
  });
}

// One file at a time, because each starts a browser.
function nodeTest(folder, env) {
  check('node', ['--test', '--test-concurrency=1', '--test-reporter=spec', `${folder}/**/*.test.js`], env);
}

function pack() {
  built();
  const folder = mkdtempSync(join(tmpdir(), 'resilient-fetch-pack-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const name = capture('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder]).trim();
  run('tar', ['-xzf', join(folder, name), '-C', folder]);
  process.env.RESILIENT_FETCH_TARBALL = join(folder, name);
  process.env.RESILIENT_FETCH_PACKAGE = join(folder, 'package');
}

function once(action) {
  let done = false;
  return () => {
    if (!done) action();
    done = true;
  };
}
