import { assert, assertRequests, failsAs, has, LONG, QUICK, repeat, scenario } from '../support/index.js';

/** Makes `faulty`, and the client `api` on top of it. */
const useChaos = (tab, rules, defaults = QUICK) =>
  tab.run(
    async (rules, defaults) => {
      globalThis.faulty = (await load('/dist/testing.js')).chaos(rules);
      useClient({ fetch: faulty, defaults });
    },
    rules,
    defaults,
  );

scenario('a status strikes as often as told, and those requests never leave the page', async ({ server, tab }) => {
  await useChaos(tab, { '/api/:name': { status: 503, times: 2 } });
  has(await tab.json('/api/ping'), { data: { pong: true }, attempts: 3 });
  assertRequests(server, '/api/ping', 1);
  assert.deepEqual(await tab.run(() => faulty.injected()), { '/api/:name': 2 });
});

scenario('a made-up answer has its headers and body', async ({ tab }) => {
  await useChaos(tab, { '*': { status: 429, headers: { 'Retry-After': '3600' }, json: { error: 'slow down' } } });
  const headers = { 'retry-after': '3600', 'content-type': 'application/json' };
  has(await tab.fetch('/api/ping'), { status: 429, headers, text: '{"error":"slow down"}' });
  failsAs(await tab.fetch('/api/ping'), 'rate-limited');
});

scenario("headers alone are set on the server's answer, which keeps its body and URL", async ({ server, tab }) => {
  await useChaos(tab, { '/api/ping': { headers: { 'x-region': 'far' } } });
  const seen = await tab.run(async () => {
    const response = await faulty(new Request('/api/ping'));
    return [response.url, response.headers.get('x-region'), await response.json()];
  });
  assert.deepEqual(seen, [`${server.origin}/api/ping`, 'far', { pong: true }]);
});

scenario('a delay holds a request back', async ({ tab }) => {
  await useChaos(tab, { '/api/ping': { delay: '120ms' } });
  has(await tab.json('/api/ping'), { data: { pong: true } });
  assert.ok((await tab.event('attempt')).duration >= 110);
});

scenario('a hang lasts until the deadline, and a network error is retried', async ({ server, tab }) => {
  await useChaos(tab, { '/api/stats': { fail: 'hang' }, '/api/ping': { fail: 'network' } });
  failsAs(await tab.json('/api/stats', { policy: { timeout: { total: 100 } } }), 'timeout');
  failsAs(await tab.json('/api/ping'), 'network', { attempts: 3 });
  assert.deepEqual(server.requests(), []);
});

scenario("an abort ends a hang, a delay and a stalled body with the signal's reason", async ({ tab }) => {
  await useChaos(tab, { '/hang': { fail: 'hang' }, '/delay': { delay: '30d' }, '/api/ping': { fail: 'stall' } });
  const reasons = await tab.run(async () => {
    const controller = new AbortController();
    const { signal } = controller;
    const waiting = [faulty('/hang', { signal }), faulty(new Request('/delay', { signal }))];
    const reader = (await faulty('/api/ping', { signal })).body.getReader();
    await reader.read();
    waiting.push(reader.read());
    controller.abort('enough');
    waiting.push(faulty('/hang', { signal }));
    return (await Promise.allSettled(waiting)).map(({ reason }) => reason);
  });
  assert.deepEqual(reasons, Array(4).fill('enough'));
});

scenario('a cut body gives part of its bytes and then an error', async ({ tab }) => {
  await useChaos(tab, { '/text': { body: 'abcdefgh', fail: 'cut' } });
  const seen = await tab.run(async () => {
    const reader = (await faulty('/text')).body.getReader();
    return [new TextDecoder().decode((await reader.read()).value), await reader.read().catch(({ name }) => name)];
  });
  assert.deepEqual(seen, ['abcd', 'TypeError']);
});

scenario('a response with no body to cut is cut off whole', async ({ server, tab }) => {
  server.route('/empty', { status: 204 });
  await useChaos(tab, { '/empty': { fail: 'cut', times: 1 } }, QUICK);
  has(await tab.json('/empty'), { status: 204, attempts: 2 });
});

scenario('json() gets past a cut body and a stalled one', async ({ tab }) => {
  const faults = ['cut', 'stall'].map((fail) => ({ fail, times: 1 }));
  await useChaos(tab, { '/api/ping': faults }, { ...QUICK, timeout: { total: LONG, idle: '1s' } });
  has(await tab.json('/api/ping'), { data: { pong: true }, attempts: 3 });
  assert.deepEqual(
    (await tab.events('retry')).map(({ code }) => code),
    ['network', 'timeout'],
  );
});

scenario('a lost reply charges once with a key, and leaves the outcome unknown without', async ({ server, tab }) => {
  const faults = [{ times: 2 }, { times: 1, status: 504 }].map((fault) => ({ fail: 'lost-reply', ...fault }));
  await useChaos(tab, { 'POST /api/payments': faults });
  const payment = { method: 'POST', json: { amount: 5 } };
  failsAs(await tab.json('/api/payments', payment), 'network', { outcome: 'unknown' });
  assert.equal(server.charges().length, 1);
  has(await tab.json('/api/payments', { ...payment, policy: { idempotencyKey: true } }), { status: 201, attempts: 3 });
  assertRequests(server, '/api/payments', 4);
  assert.equal(server.charges().length, 2);
});

scenario('rules can be switched while the client runs, and a wrong one changes nothing', async ({ tab }) => {
  await useChaos(tab, {}, { retry: false });
  const switches = [
    () => {},
    () => faulty.set({ '/api/ping': { status: 500 } }),
    () => faulty.set({ '/api/ping': [{ status: 502 }, { stauts: 503 }] }),
    () => faulty.clear(),
  ];
  const refusals = [];
  const statuses = await repeat(switches.length, async (index) => {
    await tab.run(switches[index]).catch(({ message }) => refusals.push(message));
    return (await tab.fetch('/api/ping')).status;
  });
  assert.deepEqual(statuses, [200, 500, 500, 200]);
  assert.match(refusals.join(), /rules\['\/api\/ping'\]\[1\]\.stauts is not an option/);
});

scenario('it can take the place of the global fetch', async ({ tab }) => {
  await tab.run(async () => {
    globalThis.fetch = (await load('/dist/testing.js')).chaos({ '/api/ping': { status: 503, times: 1 } });
  });
  await tab.useClient({ defaults: QUICK });
  has(await tab.json('/api/ping'), { data: { pong: true }, attempts: 2 });
});
