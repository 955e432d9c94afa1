import assert from 'node:assert/strict';
import { test } from 'node:test';
import { build } from 'esbuild';
import { createApp, lend, runInNode } from './app.js';
import { serve } from './serving.js';

const app = await createApp();
lend(app, '@opentelemetry');
const ENTRIES = [
  '',
  '/no-wasm',
  '/slim',
  '/outbox',
  '/no-wasm/outbox',
  '/review',
  '/testing',
  '/otel',
  '/devtools',
].map((path) => `resilient-fetch${path}`);

test('importing starts nothing, and changes no global', async () => {
  const effects = await runInNode(
    app,
    async (entries) => {
      const used = [];
      for (const name of ['WebAssembly', 'fetch', 'setTimeout', 'setInterval', 'BroadcastChannel', 'Date']) {
        const note =
          (action) =>
          (...args) =>
            used.push(name) && Reflect[action](...args);
        globalThis[name] = new Proxy(globalThis[name], {
          get: note('get'),
          apply: note('apply'),
          construct: note('construct'),
        });
      }
      // Node 24 loads its own fetch, which adds a global, the first time that these are read.
      Object.getOwnPropertyDescriptors(globalThis);
      const before = Object.getOwnPropertyDescriptors(globalThis);
      for (const entry of entries) await import(entry);
      // Node defines many globals as getters, which turn into values when first read.
      const isChanged = (name) => !before[name]?.get && !Object.is(before[name]?.value, globalThis[name]);
      return { used, changed: Reflect.ownKeys(globalThis).filter(isChanged).map(String) };
    },
    ENTRIES,
  );
  assert.deepEqual(effects, { used: [], changed: [] });
});

test('a bundle that uses only the error class holds none of the core', async () => {
  const stdin = { contents: "export { ResilienceError } from 'resilient-fetch'", resolveDir: app };
  const options = { bundle: true, splitting: true, minify: true, format: 'esm', write: false, outdir: 'dist' };
  const { outputFiles } = await build({ stdin, ...options });
  const { text } = outputFiles.find(({ path }) => path.endsWith('stdin.js'));
  assert.ok(text.length < 1000, text.slice(0, 2000));
});

for (const entry of ENTRIES.slice(0, 3)) {
  test(`${entry} retries in a Node that cannot compile wasm, which then exits by itself`, async (t) => {
    const server = await serve(t);
    server.route('/api/ping', { status: 503, times: 1 });
    const call = async (entry, url) => {
      // Node's own fetch needs the rest of WebAssembly, and some versions need this for their first request.
      await fetch(new URL('/', url));
      delete WebAssembly.Module;
      return (await (await import(entry)).resilientFetch.json(url)).attempts;
    };
    assert.equal(await runInNode(app, call, entry, `${server.origin}/api/ping`), 2);
  });
}

test("on a server, one user's saved copy or shared request never reaches another", async (t) => {
  const server = await serve(t);
  const inbox = ({ headers }) => ({ json: headers.authorization, delay: 20 });
  server.route('/inbox', [inbox, inbox, { status: 503 }]);
  const seen = await runInNode(
    app,
    async (baseUrl) => {
      const { createClient } = await import('resilient-fetch');
      const defaults = { retry: false, coalesce: true, stale: { scope: 'user' } };
      const clientOf = (user) => createClient({ baseUrl, defaults, user: () => user, auth: { token: () => user } });
      const clients = ['ann', 'bob', 'eve'].map(clientOf);
      const read = (api) =>
        api.json('/inbox').then(
          ({ data }) => data,
          ({ code }) => code,
        );
      return [await Promise.all(clients.slice(0, 2).map(read)), await Promise.all(clients.map(read))];
    },
    server.origin,
  );
  assert.deepEqual(seen, [
    ['Bearer ann', 'Bearer bob'],
    ['Bearer ann', 'Bearer bob', 'http'],
  ]);
});

for (const hasWasm of [true, false]) {
  test(`callbacks see their own call's AsyncLocalStorage, on a retry too, ${hasWasm ? 'with' : 'without'} wasm`, async () => {
    const sent = await runInNode(
      app,
      async (hasWasm) => {
        const { AsyncLocalStorage } = await import('node:async_hooks');
        const { createClient } = await import('resilient-fetch');
        if (!hasWasm) delete WebAssembly.Module;
        const [request, sent] = [new AsyncLocalStorage(), []];
        const api = createClient({
          auth: { token: async () => request.getStore() },
          baseUrl: 'https://shop.example',
          defaults: { retry: { baseDelay: 5, jitter: 0 }, bulkhead: { limit: 1 }, dependency: 'shop' },
          async fetch(url, { headers }) {
            sent.push(`${new URL(url).pathname} ${headers.get('authorization')} ${request.getStore()}`);
            return new Response('', { status: sent.length <= 3 ? 503 : 200 });
          },
        });
        await Promise.all(['ann', 'bob', 'cat'].map((user) => request.run(user, () => api(`/${user}`))));
        return sent.sort();
      },
      hasWasm,
    );
    assert.deepEqual(
      sent,
      ['ann', 'ann', 'bob', 'bob', 'cat', 'cat'].map((user) => `/${user} Bearer ${user} ${user}`),
    );
  });
}

// A page has shared memory only when it is isolated.
test('a view of shared memory is sent as its bytes', async () => {
  const sent = await runInNode(app, async () => {
    const { createClient } = await import('resilient-fetch');
    const body = new Uint8Array(new SharedArrayBuffer(4)).fill(97).subarray(1);
    const api = createClient({ fetch: (_, init) => new Response(init.body) });
    return (await api('https://shop.example/in', { method: 'POST', body })).text();
  });
  assert.equal(sent, 'aaa');
});
