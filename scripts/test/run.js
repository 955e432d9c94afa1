import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { root } from '../shell.js';

/**
 * Runs steps side by side, lane by lane, and gives their results in the order of the steps. If any is `packed`, the
 * first must be the one that packs.
 */
export function runSteps(steps, isAlone, onResult) {
  const lanes = new Map();
  const results = [];
  for (const step of steps) {
    const lane = step.lane ?? step.name;
    const result = Promise.all([step.packed ? results[0] : undefined, lanes.get(lane)]).then(([packing]) =>
      packing?.passed === false ? notRun(step) : runStep(step, isAlone),
    );
    lanes.set(lane, result.then(onResult));
    results.push(result);
  }
  return Promise.all(results);
}

const notRun = ({ name }) => ({ name, passed: false, output: 'Not run: there is no package to test.', seconds: 0 });

/** The output of a step that runs beside others is kept, to be shown in one piece. */
async function runStep({ name, commands, env }, isAlone) {
  const start = performance.now();
  const chunks = [];
  let passed = true;
  for (const [command, ...args] of commands) {
    const child = spawn(command, args, {
      cwd: root,
      env: { ...process.env, ...env?.() },
      stdio: isAlone ? 'inherit' : ['ignore', 'pipe', 'pipe'],
    });
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => chunks.push(chunk));
    const [code] = await once(child, 'close');
    passed &&= code === 0;
  }
  return { name, passed, output: Buffer.concat(chunks).toString(), seconds: (performance.now() - start) / 1000 };
}
