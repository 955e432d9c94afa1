import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder } from '../../scripts/shell.js';
import { until } from '../support/index.js';
import { sharedBrowser } from '../support/scenario.js';
import { checkout, execute, fromTestScript } from './app.js';
import { serve } from './serving.js';

const next = join(checkout, 'node_modules/next/dist/bin/next');
const env = { ...process.env, NEXT_TELEMETRY_DISABLED: '1' };

/** Inside the checkout, where it finds Next.js and React: Turbopack follows no link out of a project. */
function createNextApp() {
  mkdirSync(join(checkout, 'target'), { recursive: true });
  const app = temporaryFolder(join(checkout, 'target'));
  cpSync(join(import.meta.dirname, 'fixtures/next'), app, { recursive: true });
  cpSync(fromTestScript('RESILIENT_FETCH_PACKAGE'), join(app, 'node_modules/resilient-fetch'), { recursive: true });
  writeFileSync(join(app, 'package.json'), JSON.stringify({ private: true }));
  return app;
}

async function start(t, app) {
  const server = spawn(process.execPath, [next, 'start', '--hostname=127.0.0.1', '--port=0'], { cwd: app, env });
  // Asked politely, it would wait for ever on a connection that the browser opened ahead of need and never used.
  t.after(() => server.kill('SIGKILL') && once(server, 'exit'));
  let output = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (text) => (output += text));
  await until(() => output.includes('Ready') || server.exitCode !== null);
  assert.equal(server.exitCode, null, output);
  return output.match(/http:\/\/127\.0\.0\.1:\d+/)[0];
}

test('Next.js, with no configuration, runs it in a server component and in a client component', async (t) => {
  const app = createNextApp();
  await execute(process.execPath, [next, 'build'], { cwd: app, env });
  const server = await serve(t);
  for (const side of ['server', 'client'])
    server.route(`/from-${side}`, [{ status: 503 }, { json: side }], { cors: true });

  const tab = await (await sharedBrowser()).openTab(`${await start(t, app)}/?api=${server.origin}`);
  t.after(tab.close);
  await until(() => tab.run(() => Boolean(document.querySelector('#client'))));
  const texts = await tab.run(() => [...document.querySelectorAll('main p')].map((line) => line.textContent));
  assert.deepEqual(texts, ['server after 2 attempts', 'client after 2 attempts']);
});
