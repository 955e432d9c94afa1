// `npm test` runs every step in test/steps.js; `npm test -- STEP...` runs those named.
import { main, ScriptError } from './shell.js';
import { packingStep } from './test/pack.js';
import { runSteps } from './test/run.js';
import { STEPS, setUpTools } from './test/steps.js';

// Consumer tests use this to check the package on the user's own Node, which may be older than the tools'.
process.env.RESILIENT_FETCH_NODE = process.execPath;

await main(async (names) => {
  const unknown = names.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown) throw new ScriptError(`There is no step "${unknown}". The steps: ${Object.keys(STEPS).join(', ')}.`);
  const chosen = (names.length > 0 ? names : Object.keys(STEPS)).map((name) => ({ name, ...STEPS[name] }));
  const steps = chosen.some(({ packed }) => packed) ? [packingStep(), ...chosen] : chosen;

  setUpTools(steps);
  console.log(`\nRunning ${steps.map(({ name }) => name).join(', ')}`);
  const results = await runSteps(steps, chosen.length === 1, (result) => result.passed && show(result));

  // Failures come last, where they are looked for.
  const failed = results.filter(({ passed }) => !passed);
  failed.forEach(show);
  console.log();
  for (const { name, passed, seconds } of results) summarise(passed, name, seconds);
  summarise(failed.length === 0, 'in all', process.uptime());
  if (failed.length > 0) {
    const again = failed.map(({ name }) => name).filter((name) => Object.hasOwn(STEPS, name));
    throw new ScriptError(`To run the failed steps again: npm test -- ${again.join(' ')}`);
  }
});

function show({ name, output }) {
  console.log(`\n== ${name}\n${output.trimEnd()}`);
}

function summarise(passed, name, seconds) {
  console.log(`${passed ? 'ok    ' : 'FAILED'} ${name.padEnd(15)} ${seconds.toFixed(1).padStart(6)} s`);
}
