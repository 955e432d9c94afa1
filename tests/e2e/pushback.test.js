import { assert, assertRequests, failsAs, has, QUICK, scenario } from '../support/index.js';

const gap = (server, path, from = 0, to = 1) => server.requests(path)[to].time - server.requests(path)[from].time;
const refusal = (headers, status = 429) => ({ status, headers });

scenario('no attempt is made before the time that a 429 or 503 names', async ({ server, tab }) => {
  await tab.useClient({ defaults: QUICK });
  const second = Math.ceil(Date.now() / 1000) + 1;
  const waits = {
    '/seconds': refusal({ 'retry-after': '1' }),
    '/unavailable': refusal({ 'retry-after': '1' }, 503),
    '/reset-in': refusal({ 'x-ratelimit-reset': '1' }),
    // The server's clock is years behind, so only its own Date header gives the wait.
    '/date': refusal({ date: 'Sun, 06 Nov 1994 08:49:37 GMT', 'retry-after': 'Sun, 06 Nov 1994 08:49:38 GMT' }),
  };
  const routes = { ...waits, '/reset-at': refusal({ 'x-ratelimit-reset': `${second}` }) };
  for (const [path, step] of Object.entries(routes)) server.route(path, [step, {}]);
  const results = await tab.run((paths) => Promise.all(paths.map((path) => settle(api(path)))), Object.keys(routes));
  for (const result of results) has(result, { status: 200, attempts: 2 });
  for (const path of Object.keys(waits)) assert.ok(gap(server, path) >= 995, `${path} waited ${gap(server, path)} ms`);
  assert.ok(server.requests('/reset-at')[1].time >= second * 1000 - 5);
});

scenario(
  'a Retry-After that does not fit gives that response now, and refuses later calls',
  async ({ server, tab }) => {
    server.route('/busy', refusal({ 'retry-after': '3600' }));
    await tab.useClient({ defaults: { timeout: { total: '5s' } } });
    has(await tab.fetch('/busy'), { status: 429, attempts: 1 });
    const later = await tab.fetch('/busy', { method: 'POST' });
    failsAs(later, 'rate-limited', { outcome: 'not-sent', attempts: 0 });
    assert.ok(later.rejected.retryAfter > 5000);
    has(await tab.json('/busy', { policy: { fallback: { json: 'spare' } } }), {
      data: 'spare',
      error: { code: 'rate-limited' },
    });
    has(await tab.fetch('/api/ping'), { status: 200 });
    assertRequests(server, '/busy', 1);
  },
);

scenario('a success that exhausts the allowance makes the next call wait', async ({ server, tab }) => {
  const allowances = {
    '/legacy': { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': '1' },
    '/separate': { 'ratelimit-remaining': '0', 'ratelimit-reset': '1' },
    '/structured': { ratelimit: '"default";r=0;t=1' },
  };
  for (const [path, headers] of Object.entries(allowances)) server.route(path, [{ headers }, {}]);
  await tab.useClient();
  await tab.run(
    (paths) => Promise.all(paths.map((path) => api.json(path).then(() => api.json(path)))),
    Object.keys(allowances),
  );
  for (const path of Object.keys(allowances))
    assert.ok(gap(server, path) >= 995, `${path} waited ${gap(server, path)} ms`);
});

scenario('a Retry-After that makes no sense is ignored', async ({ server, tab }) => {
  server.route('/busy', [refusal({ 'retry-after': 'soon' }), refusal({ 'retry-after': '-5' }), {}]);
  await tab.useClient({ defaults: QUICK });
  has(await tab.fetch('/busy'), { status: 200, attempts: 3 });
});

scenario('rateLimit spaces calls out, and refuses one that cannot wait', async ({ server, tab }) => {
  server.route('/quota');
  await tab.useClient({ defaults: { rateLimit: { calls: 2, per: 400 } } });
  const startedAt = Date.now();
  await tab.run(() => Promise.all([1, 2, 3, 4].map((index) => api.json(`/quota?${index}`))));
  assert.ok(server.requests('/quota')[3].time - startedAt >= 395);

  await tab.useClient({ name: 'hourly', defaults: { rateLimit: { calls: 1, per: '1h' } } });
  await tab.json('/api/ping');
  const refused = await tab.json('/api/ping');
  failsAs(refused, 'rate-limited', { attempts: 0 });
  assert.match(refused.rejected.message, /rateLimit/);
});
