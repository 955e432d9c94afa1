import { gzipSync } from 'node:zlib';
import { stopClock } from '../support/clock.js';
import { arrived, assert, failsAs, has, held, LONG, repeat, scenario, sleep } from '../support/index.js';
import { answerOnce, OUTAGE, saving } from '../support/saved-copies.js';

/** A copy bears the time of its good answer, not that of the failure that followed. */
function assertDatedBetween({ updatedAt }, [good, failed]) {
  // Browsers round their clock down.
  assert.ok(good.time - 2 <= updatedAt && updatedAt <= failed.time, `${good.time} <= ${updatedAt} <= ${failed.time}`);
}

for (const storage of ['indexeddb', 'localstorage', 'memory']) {
  scenario(`${storage}: an outage is answered by the last good copy, byte for byte`, async ({ server, tab }) => {
    const bytes = Array.from({ length: 256 }, (_, byte) => byte);
    const headers = { 'content-type': 'image/png', 'x-page': '2' };
    server.route('/logo', [{ body: 'older' }, { status: 203, body: Buffer.from(bytes), headers }, OUTAGE]);
    await tab.useClient(saving({ storage }));
    await tab.fetch('/logo');
    await tab.fetch('/logo');
    const copy = await tab.run(async () => {
      const response = await api('/logo');
      return { url: response.url, bytes: [...(await response.clone().bytes())], ...(await settle(response)) };
    });
    has(copy, { source: 'cache', stale: true, status: 203, headers, error: { code: 'http', status: 503 } });
    assert.equal(copy.url, `${server.origin}/logo`);
    assertDatedBetween(copy, server.requests().slice(1));
    assert.deepEqual(copy.bytes, bytes);
    assert.equal((await tab.events('degraded')).length, 1);
  });
}

for (const storage of ['indexeddb', 'localstorage']) {
  scenario(`${storage}: a copy survives a failed refresh and a reload`, async (stage) => {
    const { tab } = stage;
    await tab.useClient(saving({ storage }));
    await answerOnce(stage, '/stats', { json: 'Zoë ☃', headers: { 'x-mark': 'kept' } });
    await tab.stored('kept');
    await tab.json('/stats');
    await tab.reload();
    await stopClock(tab);
    await tab.useClient(saving({ storage }));
    const copy = await tab.json('/stats');
    has(copy, { data: 'Zoë ☃', source: 'cache', stale: true });
    assertDatedBetween(copy, stage.server.requests());
    await tab.useClient({ ...saving({ storage }), name: 'another' });
    failsAs(await tab.json('/stats'), 'http');
  });
}

scenario('memory: a copy is gone after a reload', async (stage) => {
  const { tab } = stage;
  await tab.useClient(saving({ storage: 'memory' }));
  await answerOnce(stage, '/stats');
  has(await tab.json('/stats'), { source: 'cache' });
  await tab.reload();
  await tab.useClient(saving({ storage: 'memory' }));
  failsAs(await tab.json('/stats'), 'http');
});

scenario('a copy answers every passing failure and local refusal, whatever no-cache says', async (stage) => {
  const { server, tab } = stage;
  await tab.useClient(saving());
  await answerOnce(stage, '/stats', { json: 'kept', headers: { 'cache-control': 'no-cache, must-revalidate' } });
  const failures = [
    [{ reset: 'before' }, 'network'],
    [{ body: '<html>' }, 'invalid-body'],
    [{ status: 429 }, 'http'],
  ];
  for (const [step, code] of failures) {
    server.route('/stats', step);
    has(await tab.json('/stats'), { data: 'kept', error: { code } });
  }
  server.route('/stats', { hang: true });
  has(await tab.json('/stats', { policy: { timeout: { total: 100 } } }), { data: 'kept', error: { code: 'timeout' } });
  await tab.run(() => api.breaker('/stats').isolate());
  has(await tab.json('/stats', { policy: { breaker: {} } }), { data: 'kept', error: { code: 'circuit-open' } });
});

scenario('a copy is not served past maxAge, or under stale: false', async (stage) => {
  const { tab } = stage;
  await tab.useClient(saving());
  await answerOnce(stage, '/stats');
  has(await tab.json('/stats'), { source: 'cache' });
  failsAs(await tab.json('/stats', { policy: { stale: false } }), 'http');
  await sleep(30);
  failsAs(await tab.json('/stats', { policy: saving({ maxAge: 20 }).defaults }), 'http');
});

scenario('401, 403, 404 and 410 reach the caller and delete the copy; 400 keeps it', async ({ server, tab }) => {
  await tab.useClient(saving());
  const sources = {};
  for (const status of [400, 401, 403, 404, 410]) {
    server.route(`/s${status}`, [{}, { status, headers: { 'cache-control': 'no-store' } }, OUTAGE]);
    const [, refusal, later] = await repeat(3, () => tab.fetch(`/s${status}`));
    has(refusal, { status, source: 'network' });
    sources[status] = later.source;
  }
  assert.deepEqual(sources, { 400: 'cache', 401: 'network', 403: 'network', 404: 'network', 410: 'network' });
});

scenario('a copy answers only the same request, tracing headers aside', async (stage) => {
  const { tab } = stage;
  await tab.useClient(saving());
  const headers = { 'accept-language': 'de' };
  await answerOnce(stage, '/stats', undefined, { headers: { ...headers, traceparent: 'one' } });
  has(await tab.json('/stats', { headers: { ...headers, traceparent: 'two' } }), { source: 'cache' });
  failsAs(await tab.json('/stats?page=2', { headers }), 'http');
  failsAs(await tab.json('/stats', { headers: { 'accept-language': 'fr' } }), 'http');
  failsAs(await tab.json('/stats', { headers, credentials: 'omit' }), 'http');
  failsAs(await tab.json('/stats', { headers, method: 'HEAD' }), 'http');
  await tab.run((config) => api.configure({ ...config, headers: { 'x-tenant': 'other' } }), saving());
  failsAs(await tab.json('/stats', { headers }), 'http');
});

scenario('a POST that is a read is saved by its body, and a write is not saved', async (stage) => {
  const { tab } = stage;
  await tab.useClient(saving());
  const query = (text) => ({ method: 'POST', json: { query: text }, policy: { read: true } });
  await answerOnce(stage, '/graphql', undefined, query('{ a }'));
  has(await tab.json('/graphql', query('{ a }')), { source: 'cache' });
  failsAs(await tab.json('/graphql', query('{ b }')), 'http');
  await answerOnce(stage, '/order', undefined, { method: 'POST' });
  failsAs(await tab.json('/order', { method: 'POST' }), 'http');
});

scenario('a read is found by the bytes of its body, whatever holds them', async ({ server, tab }) => {
  server.route('/rpc');
  const sources = await tab.run(async () => {
    useClient({ defaults: { read: true, stale: { scope: 'public', freshFor: '1h', storage: 'memory' } } });
    const bytes = Uint8Array.of(9, 1, 2);
    const sources = [];
    for (const body of [
      bytes,
      bytes.subarray(1),
      bytes.buffer,
      new Blob([bytes.subarray(1)]),
      Uint8Array.of(9, 1, 3),
    ]) {
      sources.push((await api.json('/rpc', { method: 'POST', body })).source);
    }
    return sources;
  });
  assert.deepEqual(sources, ['network', 'network', 'cache', 'cache', 'network']);
});

scenario('a successful write drops the copies of its URL, and a failed one does not', async (stage) => {
  const { server, tab } = stage;
  await tab.useClient(saving());
  await answerOnce(stage, '/profile');
  server.route('PUT /profile', [{ status: 400 }, {}]);
  await tab.fetch('/profile', { method: 'PUT' });
  has(await tab.json('/profile'), { source: 'cache' });
  await tab.fetch('/profile', { method: 'PUT' });
  failsAs(await tab.json('/profile'), 'http');
});

scenario('an older answer that arrives late does not overwrite a newer one', async ({ server, tab }) => {
  const older = held({ json: 'older' });
  server.route('/stats', [older.step, { json: 'newer' }, OUTAGE]);
  await tab.useClient(saving({ after: LONG }));
  const init = { cache: 'no-store' };
  const slow = await tab.startJson('/stats', init);
  await arrived(server, '/stats');
  await tab.json('/stats', init);
  older.release();
  await slow.result();
  has(await tab.json('/stats', init), { data: 'newer', source: 'cache' });
});

scenario('invalidate() drops the copies that match a pattern, or all of them', async (stage) => {
  const { tab } = stage;
  await tab.useClient(saving());
  const paths = ['/stats/a', '/stats/b', '/news'];
  const sources = async () => (await repeat(3, (index) => tab.fetch(paths[index]))).map(({ source }) => source);
  for (const path of paths) await answerOnce(stage, path);
  await tab.run(() => api.invalidate('/stats/:repo'));
  assert.deepEqual(await sources(), ['network', 'network', 'cache']);
  await tab.run(() => api.invalidate());
  assert.deepEqual(await sources(), ['network', 'network', 'network']);
});

scenario(
  'a copy of a compressed, redirected, empty or HEAD answer describes what it holds',
  async ({ server, tab }) => {
    server.route('/packed', { body: gzipSync('unpacked'), headers: { 'content-encoding': 'gzip' } });
    server.route('/moved', { redirect: '/packed' });
    server.route('/empty', { status: 204 });
    const calls = [['/moved'], ['/empty'], ['/packed', { method: 'HEAD' }]];
    const callAll = () =>
      tab.run(async (calls) => {
        const seen = [];
        for (const call of calls) {
          const response = await api(...call);
          seen.push({ url: response.url, redirected: response.redirected, ...(await settle(response)) });
        }
        return seen;
      }, calls);
    await tab.useClient(saving());
    await callAll();
    server.route('/*', OUTAGE);
    const [moved, empty, head] = await callAll();
    server.reset();
    has(moved, { source: 'cache', text: 'unpacked', url: `${server.origin}/packed`, redirected: true });
    assert.equal(moved.headers['content-encoding'], undefined);
    has(empty, { source: 'cache', status: 204 });
    has(head, { source: 'cache', status: 200, text: '' });
  },
);

scenario('a redirect to a sign-in page does not replace a copy that came directly', async ({ server, tab }) => {
  server.route('/data', [{ body: 'good' }, { redirect: '/sign-in' }, OUTAGE]);
  server.route('/sign-in', { body: 'Please sign in' });
  await tab.useClient(saving());
  has(await tab.fetch('/data'), { text: 'good' });
  has(await tab.fetch('/data'), { text: 'Please sign in' });
  await tab.run(() => until(() => events.some(({ reason }) => reason === 'redirected')));
  has(await tab.fetch('/data'), { text: 'good', source: 'cache' });
});

scenario('a sign-in page that comes with no redirect does not replace a copy either', async ({ server, tab }) => {
  const page = { body: '<p>Please sign in', headers: { 'content-type': 'text/html' } };
  server.route('/data', [{ json: 'good' }, page, OUTAGE]);
  await tab.useClient(saving());
  await tab.json('/data');
  has(await tab.fetch('/data'), { text: page.body });
  await tab.event('storage', { reason: 'html' });
  has(await tab.json('/data'), { data: 'good', source: 'cache' });
});

scenario('in localStorage a body counts as long as it is when escaped', async (stage) => {
  const { server, tab } = stage;
  await tab.useClient(saving({ storage: 'localstorage' }));
  server.route('/binary', { body: '\0'.repeat(400_000) });
  await tab.fetch('/binary');
  has(await tab.event('storage'), { reason: 'too-large' });
});
