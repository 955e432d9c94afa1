import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { publint } from 'publint';
import { checkout, execute, fromTestScript } from './app.js';

const tarball = fromTestScript('RESILIENT_FETCH_TARBALL');

test('publint has nothing to say', async () => {
  const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer }, strict: true });
  assert.deepEqual(messages, []);
});

test('Are the Types Wrong finds no problem for a package of ES modules', async () => {
  const command = [tarball, '--profile=esm-only', '--no-definitely-typed', '--format=ascii'];
  const { code = 0, stdout } = await execute(join(checkout, 'node_modules/.bin/attw'), command).catch((error) => error);
  assert.equal(code, 0, stdout);
});
