import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { publint } from 'publint';
import { fromTestScript, outcomeOf, tool } from './app.js';

const tarball = fromTestScript('RESILIENT_FETCH_TARBALL');

test('publint has nothing to say', async () => {
  const { messages } = await publint({ pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer }, strict: true });
  assert.deepEqual(messages, []);
});

test('Are the Types Wrong finds no problem for a package of ES modules', async () => {
  const command = [tarball, '--profile=esm-only', '--no-definitely-typed', '--format=ascii'];
  const { code, stdout } = await outcomeOf(tool('attw'), command);
  assert.equal(code, 0, stdout);
});
