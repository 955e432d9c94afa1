import { arrived, assertRequests, failsAs, has, held, hungUp, LONG, scenario, sleep } from '../support/index.js';
import { answerOnce, OUTAGE, saving } from '../support/saved-copies.js';

for (const after of [0, 100]) {
  scenario(`after: ${after} answers from the copy while the request goes on to refresh it`, async (stage) => {
    const { server, tab } = stage;
    await tab.useClient(saving({ after }));
    await answerOnce(stage, '/stats', { json: 'old' });
    const slow = held({ json: 'new' });
    server.route('/stats', [slow.step, OUTAGE]);
    has(await tab.json('/stats'), { data: 'old', source: 'cache', stale: true });
    slow.release();
    await tab.event('refresh', { dependency: `${server.origin}/stats` });
    has(await tab.json('/stats'), { data: 'new', source: 'cache' });
  });
}

scenario('with no copy, a slow call is waited for', async ({ server, tab }) => {
  server.route('/stats', { delay: 100 });
  await tab.useClient({ defaults: { stale: { scope: 'public', after: 0 }, fallback: { json: 'spare' } } });
  has(await tab.json('/stats'), { source: 'network' });
});

scenario('a background refresh that fails keeps the copy and throws nowhere', async (stage) => {
  const { server, tab } = stage;
  await tab.useClient(saving({ after: 0 }));
  await answerOnce(stage, '/stats');
  const failing = held({ reset: 'after' });
  server.route('/stats', failing.step);
  has(await tab.json('/stats'), { data: 'kept' });
  failing.release();
  await tab.event('attempt', { code: 'network' });
  has(await tab.json('/stats'), { data: 'kept' });
});

scenario('close() ends a background refresh', async (stage) => {
  const { server, tab } = stage;
  await tab.useClient(saving({ after: 0 }));
  await answerOnce(stage, '/stats');
  server.route('/stats', { hang: true });
  await tab.json('/stats', { policy: { timeout: { total: LONG } } });
  await arrived(server, '/stats', 2);
  await tab.run(() => api.close());
  await hungUp(server, '/stats', 1);
});

scenario('within freshFor no request is made, and the copy is not stale', async ({ server, tab }) => {
  await tab.useClient(saving({ freshFor: '1h' }));
  const { data } = await tab.json('/api/stats');
  has(await tab.json('/api/stats'), { data, source: 'cache', stale: false, attempts: 0 });
  assertRequests(server, '/api/stats', 1);
  await sleep(30);
  has(await tab.json('/api/stats', { policy: saving({ freshFor: 20 }).defaults }), { source: 'network' });
});

scenario('a write of unknown outcome ends the freshness of the copies of its URL, and keeps them', async (stage) => {
  const { server, tab } = stage;
  server.route('GET /profile', [{ json: 'before' }, OUTAGE, { json: 'after' }]);
  server.route('PUT /profile', [{ status: 400 }, { reset: 'after' }]);
  await tab.useClient(saving({ freshFor: '1h' }));
  for (const path of ['/profile', '/api/stats']) await tab.json(path);
  const fresh = { source: 'cache', stale: false, attempts: 0 };

  failsAs(await tab.json('/profile', { method: 'PUT' }), 'http', { outcome: 'rejected' });
  has(await tab.json('/profile'), fresh);
  failsAs(await tab.json('/profile', { method: 'PUT' }), 'network', { outcome: 'unknown' });
  has(await tab.json('/api/stats'), fresh);
  has(await tab.json('/profile'), { data: 'before', source: 'cache', stale: true, attempts: 1 });
  has(await tab.json('/profile'), { data: 'after', source: 'network' });
  has(await tab.json('/profile'), { data: 'after', ...fresh });
});
