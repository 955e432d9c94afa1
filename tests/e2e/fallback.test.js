import { assert, assertRequests, failsAs, has, hungUp, repeat, scenario } from '../support/index.js';

async function setUp(server, tab, fallback) {
  server.route('/down', { status: 503 });
  await tab.useClient({ defaults: { retry: false, breaker: false, fallback } });
}

scenario('a json fallback is marked, reported and fresh for each caller', async ({ server, tab }) => {
  await setUp(server, tab, { json: { hits: [] } });
  await tab.run(async () => (await api.json('/down')).data.hits.push('changed by a caller'));
  const result = await tab.json('/down');
  has(result, { source: 'fallback', status: 200, attempts: 1, error: { code: 'http', status: 503 } });
  assert.deepEqual(result.data, { hits: [] });
  has(await tab.fetch('/down'), {
    text: '{"hits":[]}',
    source: 'fallback',
    headers: { 'content-type': 'application/json' },
  });
  assert.equal((await tab.events('degraded')).length, 3);
});

scenario('a url fallback answers from that URL', async ({ server, tab }) => {
  server.route('/recent', { json: ['tea'] });
  await setUp(server, tab, { url: '/recent' });
  has(await tab.json('/down'), { data: ['tea'], source: 'fallback' });
  has(await tab.fetch('/down'), { text: '["tea"]', source: 'fallback' });
});

scenario('discard gives an empty 204 that still tells the outcome', async ({ server, tab }) => {
  server.route('/track', { reset: 'before' });
  await tab.useClient({ endpoints: { 'POST /track': { fallback: 'discard' } } });
  const expected = { status: 204, text: '', source: 'fallback', outcome: 'unknown', error: { code: 'network' } };
  has(await tab.fetch('/track', { method: 'POST' }), expected);
});

scenario('a function gets the failure and the call, and gives a value or a Response', async ({ server, tab }) => {
  await setUp(server, tab);
  const [value, response] = await tab.run(async () => {
    const describe = async (error, { url, method, signal }) => [error.code, method, url, signal.aborted];
    return [
      await settle(api.json('/down', { policy: { fallback: describe } })),
      await settle(api('/down', { policy: { fallback: () => new Response('by hand', { status: 203 }) } })),
    ];
  });
  assert.deepEqual(value.data, ['http', 'GET', `${server.origin}/down`, false]);
  has(response, { status: 203, text: 'by hand', source: 'fallback' });
});

scenario('a list is tried in order, past those that fail, pass, throw or hang', async ({ server, tab }) => {
  await setUp(server, tab);
  server.route('/html', { body: '<html>' });
  server.route('/hang', { hang: true });
  const result = await tab.run(() => {
    const urls = ['/api/missing', '/html', '/hang'].map((url) => ({ url }));
    const fallback = [
      ...urls,
      () => undefined,
      () => Promise.reject(new Error('no')),
      { json: 0 },
      { json: 'too far' },
    ];
    return settle(api.json('/down', { policy: { fallback } }));
  });
  has(result, { data: 0, source: 'fallback' });
  assert.deepEqual(
    server.requests().map(({ path }) => path),
    ['/down', '/api/missing', '/html', '/hang'],
  );
  await hungUp(server, '/hang');
});

scenario(
  'when every fallback fails, even one that points back, the caller gets the failure',
  async ({ server, tab }) => {
    await setUp(server, tab, [{ url: '/api/missing' }, { url: '/down' }]);
    has(await tab.fetch('/down'), { status: 503, source: 'network' });
    failsAs(await tab.json('/down'), 'http', { status: 503 });
    assertRequests(server, '/down', 4);
  },
);

scenario('a fallback still has time after the deadline', async ({ server, tab }) => {
  server.route('/hang', { hang: true });
  server.route('/recent', { delay: 150, json: 'recent' });
  await tab.useClient({ endpoints: { '/hang': { timeout: { total: 100 }, fallback: { url: '/recent' } } } });
  has(await tab.json('/hang'), { data: 'recent', error: { code: 'timeout' } });
});

scenario('a final 4xx reaches the caller, and so does any failure under fallback: false', async ({ server, tab }) => {
  await setUp(server, tab, { json: 'spare' });
  has(await tab.fetch('/api/missing'), { status: 404, source: 'network' });
  has(await tab.fetch('/down', { policy: { fallback: false } }), { status: 503, source: 'network' });
});

scenario('a general fallback never makes a failed payment look paid', async ({ server, tab }) => {
  server.route('/api/payments', { status: 503 });
  const fallback = { json: 'spare' };
  await tab.useClient({ defaults: { fallback }, endpoints: { '/api/payments': { fallback } } });
  failsAs(await tab.json('/api/payments', { method: 'POST' }), 'http', { outcome: 'unknown' });
  has(await tab.json('/api/payments', { method: 'POST', policy: { fallback } }), {
    source: 'fallback',
    outcome: 'unknown',
  });
});

scenario('a saved copy comes before a fallback, and a fallback is never saved', async ({ server, tab }) => {
  server.route('/stats', [{ status: 503, times: 2 }, { json: 'real' }, { status: 503 }]);
  await tab.useClient({ defaults: { retry: false, stale: { scope: 'public' }, fallback: { json: 'spare' } } });
  const results = await repeat(4, () => tab.json('/stats'));
  assert.deepEqual(
    results.map(({ source }) => source),
    ['fallback', 'fallback', 'network', 'cache'],
  );
});

scenario("a rule that names no method can turn a write's fallback off", async ({ server, tab }) => {
  server.route('/shop/*', { status: 503 });
  await tab.useClient({ endpoints: { 'POST /shop/*': { fallback: 'discard' }, '/shop/pay': { fallback: false } } });
  has(await tab.fetch('/shop/track', { method: 'POST' }), { status: 204, source: 'fallback' });
  has(await tab.fetch('/shop/pay', { method: 'POST' }), { status: 503, source: 'network' });
});
