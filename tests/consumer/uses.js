import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as vite from 'vite';
import { runInNode } from './app.js';
import { expectPong, serve, serveBuild, serveSources } from './serving.js';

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
    await expectPong(await serveBuild(t, app));
  });

  test("the README's first example runs when Vite's dev server pre-bundles the package", async (t) => {
    await expectPong(await serveSources(t, app));
    assert.ok(existsSync(join(app, 'node_modules/.vite/deps/resilient-fetch.js')));
  });
}
