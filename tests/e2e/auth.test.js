import { arrived, assert, assertRequests, has, held, repeat, scenario, sentHeader, sleep } from '../support/index.js';
import { needsNewToken, signIn, useExpiredToken } from '../support/sign-in.js';

const tokens = (server, path) => sentHeader(server, path, 'authorization');

scenario('token() is asked on every attempt, and no token means no header', async ({ server, tab }) => {
  server.route('/me', [{ status: 503 }, {}]);
  await tab.useClient(() => {
    const supply = ['one', 'two'];
    return { auth: { token: () => supply.shift() } };
  });
  await repeat(2, () => tab.json('/me'));
  assert.deepEqual(tokens(server, '/me'), ['Bearer one', 'Bearer two', undefined]);
});

scenario(
  'the token reaches only the own origin and those listed, and not under auth: false',
  async ({ server, tab }) => {
    server.route('GET /me', {}, { cors: true });
    const sentTokens = () =>
      server
        .requests()
        .filter(({ method }) => method === 'GET')
        .map(({ headers }) => headers.authorization);
    await tab.useClient(() => ({ auth: { token: () => 'abc' } }));
    await tab.json(`${server.otherOrigin}/me`);
    await tab.json('/me', { policy: { auth: false } });
    await tab.useClient((origin) => ({ auth: { token: () => 'abc', origins: [origin] } }), server.otherOrigin);
    await tab.json(`${server.otherOrigin}/me`);
    assert.deepEqual(sentTokens(), [undefined, undefined, 'Bearer abc']);
  },
);

scenario('four 401s, two of them after the refresh, cause one refresh', async ({ server, tab }) => {
  const [early, late] = [held({ status: 401 }), held({ status: 401 })];
  server.route('/me', [{ ...early.step, times: 2 }, { ...late.step, times: 2 }, needsNewToken]);
  server.route('/token', { json: 'new' });
  await useExpiredToken(tab);
  const calls = await repeat(4, async (index) => {
    const call = await tab.startJson(`/me?${index}`);
    await arrived(server, '/me', index + 1);
    return call;
  });
  early.release();
  await calls[0].result();
  late.release();
  for (const call of calls) has(await call.result(), { status: 200 });
  assertRequests(server, '/token', 1);
});

scenario('a POST is replayed once with the same body, even under retry: false', async ({ server, tab }) => {
  server.route('/notes', needsNewToken);
  server.route('/token', { json: 'new' });
  await useExpiredToken(tab, { defaults: { retry: false } });
  const result = await tab.run(() => settle(api(new Request('/notes', { method: 'POST', body: 'note' }))));
  has(result, { status: 200, outcome: 'accepted' });
  assert.deepEqual(
    server.requests('/notes').map(({ body }) => `${body}`),
    ['note', 'note'],
  );
});

scenario('a second 401 reaches the caller', async ({ server, tab }) => {
  server.route('/me', { status: 401 });
  server.route('/token', { json: 'new' });
  await useExpiredToken(tab);
  has(await tab.fetch('/me'), { status: 401 });
  assert.deepEqual(tokens(server, '/me'), ['Bearer old', 'Bearer new']);
});

scenario('a refresh that fails gives the 401, and a later call tries again', async ({ server, tab }) => {
  server.route('/me', needsNewToken);
  server.route('/token', [{ status: 500 }, { json: 'new' }]);
  await useExpiredToken(tab);
  has(await tab.fetch('/me'), { status: 401, text: '{"status":401}' });
  has(await tab.fetch('/me'), { status: 200 });
});

scenario('a POST that was redirected to a 401 is not replayed', async ({ server, tab }) => {
  server.route('/order', { redirect: '/me', status: 303 });
  server.route('/me', needsNewToken);
  server.route('/token', { json: 'new' });
  await useExpiredToken(tab);
  has(await tab.fetch('/order', { method: 'POST' }), { status: 401 });
  assertRequests(server, '/order', 1);
});

for (const [answer, step, status] of [
  ['a token', { json: 'new' }, 200],
  ['a 401', { status: 401 }, 401],
]) {
  scenario(`a refresh() that calls the client and gets ${answer} does not deadlock`, async ({ server, tab }) => {
    server.route('/me', needsNewToken);
    server.route('/token', step);
    await tab.useClient(() => {
      let token = 'old';
      async function refresh() {
        await sleep(1);
        token = (await api.json('/token', { method: 'POST' })).data;
      }
      const defaults = { dependency: 'api', bulkhead: { limit: 1 }, timeout: { total: '10s' } };
      return { auth: { token: () => token, refresh }, defaults };
    });
    has(await tab.fetch('/me'), { status });
    assertRequests(server, '/token', 1);
  });
}

for (const [asks, isShared, tokenRequests] of [
  ['for each call', false, 5],
  ['once for all', true, 1],
]) {
  scenario(`a token() that calls the client ${asks} does not deadlock a full bulkhead`, async ({ server, tab }) => {
    server.route('/me', needsNewToken);
    server.route('/token', { json: 'new' });
    await tab.useClient((isShared) => {
      let asking;
      async function ask() {
        // By then the calls that wait for this token have every slot.
        await sleep(1);
        return (await api.json('/token', { method: 'POST', policy: { auth: false } })).data;
      }
      function token() {
        if (!(isShared && asking)) asking = ask();
        return asking;
      }
      return { auth: { token }, defaults: { dependency: 'api', bulkhead: { limit: 2 }, timeout: { total: '20s' } } };
    }, isShared);
    const results = await tab.run(() => Promise.all([1, 2, 3, 4, 5].map((index) => settle(api(`/me?${index}`)))));
    for (const result of results) has(result, { status: 200, attempts: 1 });
    assert.deepEqual(tokens(server, '/token'), Array(tokenRequests).fill(undefined));
  });
}

scenario("one caller's abort does not end the refresh that another waits for", async ({ server, tab }) => {
  const renewal = held({ json: 'new' });
  server.route('/me', needsNewToken);
  server.route('/token', renewal.step);
  await useExpiredToken(tab);
  const leaver = await tab.startJson('/me?a');
  await arrived(server, '/token');
  const stayer = await tab.startJson('/me?b');
  await leaver.abort();
  renewal.release();
  has(await stayer.result(), { status: 200 });
  assertRequests(server, '/token', 1);
});

scenario('a token() that throws fails that call only, and sends nothing', async ({ server, tab }) => {
  await tab.useClient(() => {
    const supply = [() => Promise.reject(new Error('The keychain is locked'))];
    return { defaults: { retry: false }, auth: { token: () => supply.shift()?.() ?? 'abc' } };
  });
  const reason = await tab.run(() => api('/api/ping').catch((error) => (error.cause ?? error).message));
  assert.equal(reason, 'The keychain is locked');
  has(await tab.fetch('/api/ping'), { status: 200 });
  assert.deepEqual(tokens(server, '/api/ping'), ['Bearer abc']);
});

scenario('with no user configured, a queued write leaves under the token that it was made with', async (stage) => {
  const { server, tab } = stage;
  const first = held();
  server.route('/notes', [first.step, {}]);
  await tab.useClient(() => {
    globalThis.account = 'ann';
    return { auth: { token: async () => account }, defaults: { bulkhead: { limit: 1 } } };
  });
  await tab.startJson('/notes');
  const queued = await tab.startJson('/notes', { method: 'POST' });
  await arrived(server, '/notes');
  await signIn(tab, 'bob');
  first.release();
  has(await queued.result(), { status: 200 });
  assert.deepEqual(sentHeader(server, '/notes', 'authorization'), ['Bearer ann', 'Bearer ann']);
});
