import assert from 'node:assert/strict';
import { join } from 'node:path';
import * as vite from 'vite';
import { startServer } from '../../www/server/index.js';
import { sharedBrowser } from '../support/scenario.js';

export async function serve(t, mounts) {
  const server = await startServer({ mounts });
  t.after(() => server.close());
  return server;
}

/** Gives the URL of the page that a bundler left in the app's `dist/`. */
export async function serveBuild(t, app) {
  const server = await serve(t, { '/app/': join(app, 'dist'), '/assets/': join(app, 'dist/assets') });
  return `${server.origin}/app/`;
}

/** Gives the URL of the app's page under Vite's dev server. */
export async function serveSources(t, app) {
  const server = await vite.createServer({ root: app, logLevel: 'warn', server: { host: '127.0.0.1', port: 0 } });
  t.after(() => server.close());
  await server.listen();
  return server.resolvedUrls.local[0];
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
