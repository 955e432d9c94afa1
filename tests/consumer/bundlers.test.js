import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { createApp } from './app.js';
import { expectPong, serveBuild, serveSources } from './serving.js';

/** Each builds the app's `example.js` into `dist/`, with no setting made for this package. */
const BUNDLERS = {
  Vite: (app) => vite.build({ root: app, logLevel: 'warn' }),
  async webpack(app) {
    const options = { mode: 'production', context: app, entry: './example.js' };
    // Minifying is most of a build's time, and has no part in finding the package's files.
    const output = { output: { path: join(app, 'dist'), filename: 'example.js' }, optimization: { minimize: false } };
    const { compilation } = await promisify(webpack)({ ...options, ...output, performance: false });
    assert.deepEqual([...compilation.errors, ...compilation.warnings], []);
    cpSync(join(app, 'index.html'), join(app, 'dist/index.html'));
  },
  async esbuild(app) {
    const options = { entryPoints: ['example.js'], bundle: true, splitting: true, format: 'esm', minify: true };
    assert.deepEqual((await esbuild.build({ absWorkingDir: app, outdir: 'dist', ...options })).warnings, []);
    cpSync(join(app, 'index.html'), join(app, 'dist/index.html'));
  },
};

const app = await createApp();
const example = readFileSync(join(app, 'example.js'), 'utf8');

const importFrom = (entry) => writeFileSync(join(app, 'example.js'), example.replace('resilient-fetch', entry));

async function expectLazyFallback(url) {
  const withWasm = await expectPong(url);
  const withoutWasm = await expectPong(`${url}?no-wasm`);
  assert.ok(withoutWasm.length > withWasm.length, `no more was loaded than ${withWasm}`);
}

async function expectWasmFile(url) {
  const files = await expectPong(url);
  assert.equal(files.filter((file) => /\.wasm\b/.test(file)).length, 1, String(files));
}

for (const [name, build] of Object.entries(BUNDLERS)) {
  test(`built by ${name}, it runs with WebAssembly, and on a lazy chunk without`, async (t) => {
    importFrom('resilient-fetch');
    await build(app);
    await expectLazyFallback(await serveBuild(t, app));
  });

  test(`built by ${name}, slim runs on its .wasm file`, async (t) => {
    importFrom('resilient-fetch/slim');
    await build(app);
    // esbuild does not follow `new URL()`, so the docs say to copy the file.
    const wasm = 'dist/generated/client.wasm';
    if (name === 'esbuild') cpSync(join(app, 'node_modules/resilient-fetch', wasm), join(app, wasm));
    await expectWasmFile(await serveBuild(t, app));
  });
}

test("under Vite's dev server, it runs on a lazy chunk without WebAssembly", async (t) => {
  importFrom('resilient-fetch');
  await expectLazyFallback(await serveSources(t, app));
});

test("under Vite's dev server, slim runs on its .wasm file", async (t) => {
  importFrom('resilient-fetch/slim');
  await expectWasmFile(await serveSources(t, app));
});
