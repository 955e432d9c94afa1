import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as vite from 'vite';
import { startServer } from '../../www/server/index.js';
import { sharedBrowser } from '../support/scenario.js';
import { runInNode } from './app.js';

/** Declares the tests that an installed package must pass, however it was installed. */
export function testEveryUse(app) {
  test('Node imports it, retries a 503 and exits by itself', async (t) => {
    const server = await serve(t);
    server.route('/api/ping', { status: 503, times: 1 });
    const ping = async (url) => {
      const response = await (await import('resilient-fetch')).resilientFetch(url);
      return { body: await response.json(), attempts: response.resilience.attempts };
    };
    assert.deepEqual(await runInNode(app, ping, `${server.origin}/api/ping`), { body: { pong: true }, attempts: 2 });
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

export async function serve(t, mounts) {
  const server = await startServer({ mounts });
  t.after(() => server.close());
  return server;
}

/** Gives the URLs of what the page loaded. */
export async function expectPong(url) {
  const tab = await (await sharedBrowser()).openTab(url);
  try {
    assert.deepEqual(await tab.run(() => globalThis.firstOutput), { logged: [{ pong: true }] });
    const loaded = await tab.run(() => performance.getEntriesByType('resource').map(({ name }) => name));
    return loaded.filter((name) => !name.includes('/api/'));
  } finally {
    await tab.close();
  }
}
