import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { transformSync } from 'esbuild';
import { temporaryFolder } from '../../scripts/shell.js';

export const checkout = join(import.meta.dirname, '../..');
export const execute = promisify(execFile);

/** As `execute`, for a command that may fail. */
export async function outcomeOf(...command) {
  const { code = 0, stdout, stderr } = await execute(...command).catch((error) => error);
  return { code, stdout, stderr };
}

export const tool = (name) => join(checkout, 'node_modules/.bin', name);

export function fromTestScript(variable) {
  if (!process.env[variable]) throw new Error(`${variable} is not set. Run these tests with: npm test -- consumer`);
  return process.env[variable];
}

/** Makes an app outside the checkout whose page runs the README's first example, and installs the package in it. */
export async function createApp(packageSpec = fromTestScript('RESILIENT_FETCH_TARBALL'), env = {}) {
  const app = temporaryFolder();
  const example = readmeExample();
  const importMap = { imports: { 'resilient-fetch': './node_modules/resilient-fetch/dist/index.js' } };
  const files = {
    'package.json': JSON.stringify({ private: true, type: 'module' }),
    'example.js': example,
    'index.html': page(''),
    'unbundled.html': page(`<script type="importmap">${JSON.stringify(importMap)}</script>`),
    // Lets Vite's dev server answer the example's call with no proxy configured.
    'public/api/ping': '{"pong":true}',
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(app, name)), { recursive: true });
    writeFileSync(join(app, name), content);
  }
  await execute('npm', ['install', '--prefer-offline', packageSpec], {
    cwd: app,
    env: { ...usersEnvironment(), ...env },
  });
  return app;
}

/** Gives an app one of the checkout's development dependencies, as if it had installed that too. */
export function lend(app, name) {
  symlinkSync(join(checkout, 'node_modules', name), join(app, 'node_modules', name));
}

/** Runs a function in the app, on the user's own Node, which must then exit by itself and with no warning. */
export async function runInNode(app, action, ...args) {
  const program = `console.log(JSON.stringify(await (${action})(...${JSON.stringify(args)})))`;
  const command = ['--input-type=module', '--eval', program];
  const { stdout, stderr } = await execute(fromTestScript('RESILIENT_FETCH_NODE'), command, {
    cwd: app,
    timeout: 60_000,
  });
  assert.equal(stderr, '');
  return JSON.parse(stdout);
}

// `npm test` passes its own project's settings down, and puts the checkout's tools on PATH. A user's shell has neither.
function usersEnvironment() {
  const variables = Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_local)/.test(name));
  return { ...Object.fromEntries(variables), PATH: process.env.PATH.replace(/[^:]*node_modules\/\.bin:/g, '') };
}

function readmeExample() {
  const [, loader, code] = readFileSync(join(checkout, 'README.md'), 'utf8').match(/^```(js|ts)\n(.*?)^```/ms);
  return transformSync(code, { loader }).code;
}

function page(head) {
  return `<!doctype html>
<meta charset="utf-8">
<link rel="icon" href="data:,">
${head}
<script>
  if (location.search === '?no-wasm') delete globalThis.WebAssembly;
  globalThis.firstOutput = new Promise((resolve) => {
    console.log = (...logged) => resolve({ logged });
    console.warn = (...parts) => resolve({ warned: parts.join(' ') });
    addEventListener('error', (event) => resolve({ error: event.message ?? 'A script did not load' }), true);
  });
</script>
<script type="module" src="./example.js"></script>`;
}
