import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createApp, lend, outcomeOf } from './app.js';
import { serve } from './serving.js';

const app = await createApp();
lend(app, 'vitest');

async function expectPasses(spec, count, variables = {}) {
  cpSync(join(import.meta.dirname, 'fixtures', spec), join(app, spec));
  const command = ['node_modules/vitest/vitest.mjs', 'run', spec, '--reporter=json', `--outputFile=${spec}.json`];
  const options = { cwd: app, env: { ...process.env, ...variables } };
  const { code, stderr } = await outcomeOf(process.execPath, command, options);
  const { default: report } = await import(join(app, `${spec}.json`), { with: { type: 'json' } });
  const results = report.testResults.flatMap((file) => file.assertionResults);
  assert.deepEqual(
    results.map(({ status, failureMessages }) => failureMessages[0] ?? status),
    Array(count).fill('passed'),
  );
  assert.equal(code, 0, stderr);
}

test("an app's tests with chaos() pass under Vitest with no configuration", () => expectPasses('shop.spec.js', 4));

test('under Vitest with jsdom, it calls a real server', async (t) => {
  const server = await serve(t);
  server.route('/flaky', { status: 503, times: 1 });
  server.route('/hangs', { hang: true });
  server.route('/once', [{ json: 'kept' }, { status: 503 }]);
  await expectPasses('page.spec.js', 4, { FAULT_SERVER: server.origin });
});
