import { join } from 'node:path';
import { setUpBrowsers } from '../setup/browsers.js';
import { setUpPackages, setUpRecentNode } from '../setup/node.js';
import { setUpRust, WASM_TARGET } from '../setup/rust.js';
import { findOnPath, root } from '../shell.js';

const E2E = 'tests/e2e/**/*.test.js';

const clippy = (...target) => ['cargo', 'clippy', ...target, '--all-targets', '--all-features', '--', '-D', 'warnings'];
const rustfmt = (manifest) => ['cargo', 'fmt', '--check', '--manifest-path', manifest];
const tsc = (project) => ['tsc', '--project', project];

/**
 * `tools` are set up first, and `packed` waits for the tarball. Steps that name the same `lane` take turns; all others
 * run side by side.
 */
export const STEPS = {
  rustfmt: { lane: 'cargo', tools: [setUpRust], commands: [rustfmt('Cargo.toml'), rustfmt('tests/fuzz/Cargo.toml')] },
  clippy: { lane: 'cargo', tools: [setUpRust], commands: [clippy(), clippy('--target', WASM_TARGET)] },
  native: { lane: 'cargo', tools: [setUpRust], commands: [['cargo', 'test', '--all-features']] },
  browser: wasmBindgenTest('chromium', 'chromedriver'),
  'browser-firefox': wasmBindgenTest('firefox', 'geckodriver'),
  biome: { tools: [setUpPackages], commands: [['biome', 'ci', '--error-on-warnings']] },
  tsc: { packed: true, tools: [setUpPackages], commands: [tsc('.'), tsc('pkg-template/cli')] },
  types: { packed: true, tools: [setUpPackages], commands: [tsc('tests/types')] },
  e2e: nodeTest(E2E, 'chromium'),
  'e2e-no-wasm': nodeTest(E2E, 'chromium', { RESILIENT_FETCH_NO_WASM: '1' }),
  'e2e-firefox': nodeTest(E2E, 'firefox'),
  'e2e-webkit': nodeTest(E2E, 'webkit'),
  consumer: nodeTest('tests/consumer/*.test.js', 'chromium'),
  // It makes a build of its own, the longest job that one core must do alone, so it starts at once.
  'git-url': { ...nodeTest('tests/consumer/git-url/*.test.js', 'chromium'), packed: false },
};

function wasmBindgenTest(engine, driver) {
  return {
    lane: 'cargo',
    engine,
    tools: [setUpRust],
    commands: [['cargo', 'test', '--target', WASM_TARGET, '--test', 'browser']],
    env: () => ({
      [driver.toUpperCase()]: findOnPath(driver),
      WASM_BINDGEN_TEST_WEBDRIVER_JSON: join(root, `scripts/test/${engine}.json`),
      WASM_BINDGEN_TEST_TIMEOUT: '120',
    }),
  };
}

// In one process, so that one browser serves the whole suite.
function nodeTest(files, engine, env) {
  return {
    packed: true,
    engine,
    tools: [setUpPackages, setUpRecentNode],
    commands: [['node', '--test', '--test-isolation=none', '--test-reporter=spec', files]],
    env: () => ({ BROWSER: engine, ...env }),
  };
}

export function setUpTools(steps) {
  for (const setUp of new Set(steps.flatMap(({ tools }) => tools))) setUp();
  setUpBrowsers([...new Set(steps.flatMap(({ engine }) => engine ?? []))]);
}
