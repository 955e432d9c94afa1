import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'esbuild';
import { checkout, createApp, runInNode } from './app.js';

const app = await createApp();

/** The files that an import loads with no bundler to shake anything out. */
async function filesLoadedBy(folder, specifier) {
  const stdin = { contents: `export * from '${specifier}'`, resolveDir: folder };
  const options = { absWorkingDir: folder, bundle: true, format: 'esm', write: false, metafile: true };
  const { metafile } = await build({ stdin, ...options, external: ['@opentelemetry/api'] });
  return Object.keys(metafile.inputs).filter((file) => file !== '<stdin>');
}

/** The build leaves the name of each source file in a comment. */
async function sourcesLoadedBy(specifier) {
  const code = (await filesLoadedBy(app, specifier)).map((file) => readFileSync(join(app, file), 'utf8'));
  return [...new Set(code.join('\n').match(/(?<=^\/\/ )pkg-template\/.*/gm))];
}

const wasmIn = (sources) => sources.flatMap((source) => source.match(/\w+(?=-wasm\.ts$)/) ?? []);

test('the main entry point loads nothing that belongs to another', async () => {
  const loaded = await sourcesLoadedBy('resilient-fetch');
  const own = await filesLoadedBy(checkout, './pkg-template/index.ts');
  assert.deepEqual(wasmIn(loaded), ['client']);
  assert.deepEqual(
    loaded.filter((source) => !own.includes(source) || /review|chaos|testing|otel|devtools|cli\//.test(source)),
    [],
  );
});

test('the review, chaos() and the OpenTelemetry adapter each load only their own wasm', async () => {
  assert.deepEqual(wasmIn(await sourcesLoadedBy('resilient-fetch/review')), ['review']);
  assert.deepEqual(wasmIn(await sourcesLoadedBy('resilient-fetch/testing')), ['chaos']);
  assert.deepEqual(wasmIn(await sourcesLoadedBy('resilient-fetch/otel')), []);
});

test('they split no file off the main entry point, which a page would have to fetch as well', async () => {
  for (const entry of ['review', 'testing', 'otel', 'devtools']) {
    const files = await filesLoadedBy(app, `resilient-fetch/${entry}`);
    assert.deepEqual(files, [`node_modules/resilient-fetch/dist/${entry}.js`]);
  }
});

test('a server can import the panel and call definePanel(), and it brings no wasm', async () => {
  const render = async () => {
    const devtools = await import('resilient-fetch/devtools');
    devtools.definePanel();
    return Object.keys(devtools);
  };
  assert.deepEqual(await runInNode(app, render), ['createPanel', 'definePanel']);
  assert.deepEqual(wasmIn(await sourcesLoadedBy('resilient-fetch/devtools')), []);
});
