// `npm test` runs every step in test/steps.js; `npm test -- STEP...` runs those named.
import { join } from 'node:path';
import { buildPackage } from './build/package.js';
import { capture, main, run, ScriptError, temporaryFolder } from './shell.js';
import { runSteps } from './test/run.js';
import { STEPS, setUpTools } from './test/steps.js';

// Consumer tests use this to check the package on the user's own Node, which may be older than the tools'.
process.env.RESILIENT_FETCH_NODE = process.execPath;

await main(async (names) => {
  const unknown = names.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown) throw new ScriptError(`There is no step "${unknown}". The steps: ${Object.keys(STEPS).join(', ')}.`);
  const steps = (names.length > 0 ? names : Object.keys(STEPS)).map((name) => ({ name, ...STEPS[name] }));

  setUpTools(steps);
  if (steps.some(({ packed }) => packed)) pack();
  console.log(`\nRunning ${steps.map(({ name }) => name).join(', ')}`);
  const results = await runSteps(steps, (result) => result.passed && show(result));

  // Failures come last, where they are looked for.
  const failed = results.filter(({ passed }) => !passed);
  failed.forEach(show);
  console.log();
  for (const { name, passed, seconds } of results) summarise(passed, name, seconds);
  summarise(failed.length === 0, 'in all', process.uptime());
  if (failed.length > 0) {
    throw new ScriptError(`To run the failed steps again: npm test -- ${failed.map(({ name }) => name).join(' ')}`);
  }
});

function show({ name, output }) {
  console.log(`\n== ${name}\n${output.trimEnd()}`);
}

function summarise(passed, name, seconds) {
  console.log(`${passed ? 'ok    ' : 'FAILED'} ${name.padEnd(15)} ${seconds.toFixed(1).padStart(6)} s`);
}

function pack() {
  buildPackage();
  const folder = temporaryFolder();
  const name = capture('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder]).trim();
  run('tar', ['-xzf', join(folder, name), '-C', folder]);
  process.env.RESILIENT_FETCH_TARBALL = join(folder, name);
  process.env.RESILIENT_FETCH_PACKAGE = join(folder, 'package');
}
