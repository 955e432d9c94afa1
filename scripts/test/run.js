import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { root } from '../shell.js';

/** Runs steps side by side, lane by lane, and gives their results in the order of the steps. */
export function runSteps(steps, onResult) {
  const lanes = new Map();
  return Promise.all(
    steps.map((step) => {
      const lane = step.lane ?? step.name;
      const turn = lanes.get(lane) ?? Promise.resolve();
      const result = turn.then(() => runStep(step, steps.length === 1));
      lanes.set(lane, result.then(onResult));
      return result;
    }),
  );
}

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
