import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createApp, execute, fromTestScript, lend } from './app.js';

test("an app's tests with chaos() pass under Vitest with no configuration", async () => {
  const app = await createApp(fromTestScript('RESILIENT_FETCH_TARBALL'));
  lend(app, 'vitest');
  cpSync(join(import.meta.dirname, 'fixtures/shop.spec.js'), join(app, 'shop.spec.js'));
  const command = ['node_modules/vitest/vitest.mjs', 'run', '--reporter=json', '--outputFile=report.json'];
  const { code = 0, stderr } = await execute(process.execPath, command, { cwd: app }).catch((error) => error);
  const { default: report } = await import(join(app, 'report.json'), { with: { type: 'json' } });
  const results = report.testResults.flatMap((file) => file.assertionResults);
  assert.deepEqual(
    results.map(({ status, failureMessages }) => failureMessages[0] ?? status),
    Array(4).fill('passed'),
  );
  assert.equal(code, 0, stderr);
});
