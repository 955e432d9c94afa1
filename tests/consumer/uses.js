import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as vite from 'vite';
import { startServer } from '../../www/server/index.js';
import { sharedBrowser } from '../support/scenario.js';
import { execute, fromTestScript } from './app.js';

/** Declares the tests that an installed package must pass, however it was installed. */
export function testEveryUse(app) {
  test('Node imports it, retries a 503 and exits by itself', async (t) => {
    const server = await serve(t);
    server.route('/api/ping', { status: 503, times: 1 });
    const program = `
      import { resilientFetch } from 'resilient-fetch';
      const response = await resilientFetch('${server.origin}/api/ping');
      console.log(JSON.stringify({ body: await response.json(), attempts: response.resilience.attempts }));`;
    const node = fromTestScript('RESILIENT_FETCH_NODE');
    const { stdout, stderr } = await execute(node, ['--input-type=module', '--eval', program], {
      cwd: app,
      timeout: 60_000,
    });
    assert.deepEqual(JSON.parse(stdout), { body: { pong: true }, attempts: 2 });
    assert.equal(stderr, '');
  });

  test("the README's first example runs as a plain module script", async (t) => {
    const server = await serve(t, { '/app/': app });
    await expectPong(`${server.origin}/app/unbundled.html`);
  });

  test("the README's first example runs when built by Vite with no configuration", async (t) => {
    await vite.build({ root: app, logLevel: 'warn' });
    const server = await serve(t, { '/app/': join(app, 'dist'), '/assets/': join(app, 'dist/assets') });
    await expectPong(`${server.origin}/app/`);
  });

  test("the README's first example runs when Vite's dev server pre-bundles the package", async (t) => {
    const server = await vite.createServer({ root: app, logLevel: 'warn', server: { host: '127.0.0.1', port: 0 } });
    t.after(() => server.close());
    await server.listen();
    await expectPong(server.resolvedUrls.local[0]);
    assert.ok(existsSync(join(app, 'node_modules/.vite/deps/resilient-fetch.js')));
  });
}

async function serve(t, mounts) {
  const server = await startServer({ mounts });
  t.after(() => server.close());
  return server;
}

async function expectPong(url) {
  const tab = await (await sharedBrowser()).openTab(url);
  const output = await tab.run(() => globalThis.firstOutput).finally(tab.close);
  assert.deepEqual(output, { logged: [{ pong: true }] });
}
