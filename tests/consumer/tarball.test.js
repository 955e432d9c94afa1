import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { decodeWasm } from '../../pkg-template/decode.ts';
import { checkout, createApp } from './app.js';
import { testEveryUse } from './uses.js';

const app = await createApp();
const installed = join(app, 'node_modules/resilient-fetch');

testEveryUse(app);

test('installing the tarball brings in no other package', () => {
  const packages = readdirSync(join(app, 'node_modules')).filter((name) => !name.startsWith('.'));
  assert.deepEqual(packages, ['resilient-fetch']);
});

test('the tarball holds the build, the manifest and the documents, and no sources', () => {
  assert.deepEqual(readdirSync(installed).sort(), ['CHANGELOG.md', 'LICENSE', 'README.md', 'dist', 'package.json']);
});

test('neither the JavaScript nor the wasm inside it names a folder of the build machine', () => {
  const code = readdirSync(join(installed, 'dist'), { recursive: true })
    .filter((name) => name.endsWith('.js'))
    .map((name) => readFileSync(join(installed, 'dist', name), 'utf8'))
    .join('\n');
  const literals = code.matchAll(/^var inlinedWasm\d* = (".*");$/gm);
  const modules = [...literals].map(([, literal]) => Buffer.from(decodeWasm(runInNewContext(literal))));
  assert.ok(modules.length > 0, 'found no wasm to search');
  for (const content of [code, ...modules]) {
    for (const folder of [checkout, homedir()])
      assert.ok(!content.includes(`${folder}/`), `${folder} is in the package`);
  }
});
