import { assert, assertRequests, failsAs, has, held, scenario, until } from '../support/index.js';
import { CHUNK, chunk, packed, removeWasm, script, WASM } from './core-files.js';

/** The test's own commands need `eval`, so this page posts what it saw. */
async function underStrictCsp({ server, tab }, entry, outbox) {
  const headers = { 'content-type': 'text/html', 'content-security-policy': "default-src 'self'" };
  server.route('/strict', { headers, body: '<script type="module" src="/strict.js"></script>' });
  server.route(
    '/strict.js',
    script(`
      import { resilientFetch } from '/dist/${entry}.js';
      import { createOutbox } from '/dist/${outbox}.js';
      const violations = [];
      addEventListener('securitypolicyviolation', (event) => violations.push(event.blockedURI));
      const { data, attempts } = await resilientFetch.json('/api/ping');
      const payment = { method: 'POST', json: 5, policy: { idempotencyKey: true } };
      const { status } = await (await createOutbox(resilientFetch, { scope: 'public' }).add('/api/payments', payment)).delivered;
      await fetch('/seen', { method: 'POST', body: JSON.stringify({ data, attempts, status, violations }) });`),
  );
  server.route('/api/ping', { status: 503, times: 1 });
  server.route('/seen');
  await tab.goto(`${server.origin}/strict`);
  await until(() => server.requests('/seen')[0]?.status);
  await tab.goto(`${server.origin}/page/`);
  return JSON.parse(server.requests('/seen')[0].body);
}

for (const [entry, outbox, reports] of [
  ['index', 'outbox', 2],
  ['slim', 'outbox', 2],
  ['no-wasm', 'no-wasm-outbox', 0],
]) {
  scenario(
    `under a CSP that blocks wasm, ${entry}.js retries and delivers, with ${reports} violations`,
    async (stage) => {
      const violations = Array(reports).fill('wasm-eval');
      assert.deepEqual(await underStrictCsp(stage, entry, outbox), {
        data: { pong: true },
        attempts: 2,
        status: 201,
        violations,
      });
    },
  );
}

scenario('where wasm runs, the JavaScript build is never asked for', async ({ server, tab }) => {
  server.route(CHUNK, chunk);
  await tab.useClient();
  has(await tab.json('/api/ping'), { status: 200 });
  assertRequests(server, CHUNK, 0);
});

scenario('if the JavaScript build cannot load, the error says so and the next call tries again', async (stage) => {
  const { server, tab } = stage;
  const failure = held({ status: 503 });
  server.route(CHUNK, [failure.step, chunk]);
  await removeWasm(tab);
  await tab.useClient();
  const first = await tab.startJson('/api/ping');
  failure.release();
  failsAs(await first.result(), 'network', { outcome: 'not-sent' });
  assert.match((await first.result()).rejected.message, /core could not be loaded/);
  has(await tab.json('/api/ping'), { data: { pong: true } });
  assert.equal((await tab.events('call')).length, 1);
});

scenario('the JavaScript build keeps working when its memory grows', async (stage) => {
  await removeWasm(stage.tab);
  await stage.tab.useClient({ defaults: { bulkhead: false } });
  const intact = await stage.tab.run(async () => {
    const echo = async (url) => Response.json(url);
    api.configure({ fetch: echo });
    const urls = Array.from({ length: 8 }, (_, index) => `${location.origin}/echo?${String(index).repeat(2 ** 20)}`);
    return Promise.all(urls.map(async (url) => (await api.json(url)).data === url));
  });
  assert.deepEqual(intact, Array(8).fill(true));
});

scenario('slim fetches its wasm, even when it is itself the global fetch', async ({ server, tab }) => {
  server.route(WASM, { body: packed(WASM), headers: { 'content-type': 'application/wasm' } });
  server.route(CHUNK, chunk);
  const result = await tab.run(async () => {
    globalThis.fetch = (await load('/dist/slim.js')).resilientFetch;
    return settle(fetch('/api/ping'));
  });
  has(result, { status: 200, attempts: 1 });
  assertRequests(server, WASM, 1);
  assertRequests(server, CHUNK, 0);
});

scenario('slim warns and uses the JavaScript build when its wasm is not served', async ({ server, tab }) => {
  server.route(WASM, { status: 404 });
  has(await tab.run(async () => settle((await load('/dist/slim.js')).resilientFetch('/api/ping'))), { status: 200 });
  assert.match((await tab.run(() => warnings)).join(), /client\.wasm did not start/);
});
