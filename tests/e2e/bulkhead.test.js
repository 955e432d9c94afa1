import {
  arrived,
  assert,
  assertRequests,
  failsAs,
  has,
  held,
  LONG,
  repeat,
  scenario,
  until,
} from '../support/index.js';

const searches = (server) => server.requests('/work').map(({ search }) => search.slice(1));

scenario('calls over the limit wait in order, and a full queue refuses', async ({ server, tab }) => {
  const first = held();
  server.route('/work', [first.step, {}]);
  await tab.useClient({ defaults: { bulkhead: { limit: 1, queue: 3 } } });
  const calls = await repeat(4, (index) => tab.startJson(`/work?${index}`));
  const refused = await tab.json('/work?refused', { method: 'POST' });
  failsAs(refused, 'bulkhead-full', { outcome: 'not-sent', attempts: 0 });
  assert.match(refused.rejected.message, /bulkhead/);
  first.release();
  for (const call of calls) has(await call.result(), { status: 200 });
  assert.deepEqual(searches(server), ['0', '1', '2', '3']);
});

scenario('queue: 0 refuses at once, and other dependencies have their own slots', async ({ server, tab }) => {
  server.route('/work', { hang: true });
  await tab.useClient({ defaults: { bulkhead: { limit: 1, queue: 0 } } });
  await tab.startJson('/work');
  failsAs(await tab.json('/work'), 'bulkhead-full');
  has(await tab.json('/api/ping'), { status: 200 });
  await tab.event('refused', { dependency: `${server.origin}/work` });
});

scenario('a write whose deadline passes in the queue was not sent', async ({ server, tab }) => {
  server.route('/work', { hang: true });
  await tab.useClient({ defaults: { bulkhead: { limit: 1 } } });
  await tab.startJson('/work');
  const result = await tab.json('/work', { method: 'POST', policy: { timeout: { total: 100 } } });
  failsAs(result, 'timeout', { outcome: 'not-sent', attempts: 0 });
});

scenario('a slot is held neither through a backoff nor by an unread body', async ({ server, tab }) => {
  server.route('/work', [{ status: 500 }, { endless: 50 }, {}]);
  await tab.useClient({ defaults: { bulkhead: { limit: 1, queue: 0 }, retry: { baseDelay: '9s' } } });
  await tab.startJson('/work?backoff');
  await tab.event('retry');
  await tab.run(async () => {
    globalThis.unread = await api('/work?unread');
  });
  has(await tab.json('/work?next'), { status: 200 });
});

scenario('a queued call asks the breaker again when its turn comes', async ({ server, tab }) => {
  const first = held({ status: 500 });
  server.route('/work', first.step);
  await tab.useClient({
    defaults: { bulkhead: { limit: 1 }, retry: false, breaker: { failures: 1, coolDown: '20s' } },
  });
  await tab.startJson('/work?first');
  const queued = await tab.startJson('/work?queued');
  first.release();
  failsAs(await queued.result(), 'circuit-open');
  assert.deepEqual(searches(server), ['first']);
});

scenario('on HTTP/1.1 a hanging endpoint leaves a connection for the others', async ({ server, tab }) => {
  server.route('/work', { hang: true });
  await tab.useClient({ defaults: { timeout: { total: LONG, attempt: LONG } } });
  await repeat(12, (index) => tab.startJson(`/work?${index}`));
  await arrived(server, '/work', 5);
  has(await tab.json('/api/ping'), { status: 200 });
  assertRequests(server, '/work', 5);
});

scenario('400 healthy calls at once all succeed', { keepAlive: true }, async ({ server, tab }) => {
  server.route('/work');
  const statuses = await tab.run(() =>
    Promise.all(Array.from({ length: 400 }, async (_, index) => (await resilientFetch.json(`/work?${index}`)).status)),
  );
  assert.deepEqual(statuses, Array(400).fill(200));
  assertRequests(server, '/work', 400);
});

scenario('on HTTP/1.1 endpoints that were seen to hang share five connections', async ({ server, tab }) => {
  server.route('/work/*', { hang: true });
  await tab.useClient({ defaults: { retry: false, breaker: false, timeout: { total: LONG } } });
  for (const path of ['/work/left', '/work/right']) {
    failsAs(await tab.json(path, { policy: { timeout: { total: 300 } } }), 'timeout');
  }
  await repeat(10, (index) => tab.startJson(`/work/${index % 2 ? 'left' : 'right'}?${index}`));
  await until(() => server.requests().filter(({ search }) => search).length >= 5);
  has(await tab.json('/api/ping'), { status: 200 });
});
