import { stopClock } from '../support/clock.js';
import { arrived, assert, assertRequests, failsAs, has, held, scenario, until } from '../support/index.js';
import { answerOnce, OUTAGE, saving } from '../support/saved-copies.js';
import { needsNewToken, signIn, useAccount, useExpiredToken } from '../support/sign-in.js';

scenario('a pause holds in every tab, and every call is answered after it', async ({ server, tab, openTab }) => {
  const other = await openTab();
  server.route('/busy', [{}, { status: 429, headers: { 'retry-after': '20' } }, {}]);
  const [passTime, passOthersTime] = [await stopClock(tab), await stopClock(other)];
  for (const each of [tab, other]) await each.useClient();
  await other.json('/busy');
  const calls = [await tab.startJson('/busy')];
  // The other tab pauses for what is left when it hears.
  const { duration } = await other.event('pause');
  assert.ok(Date.now() + duration - server.requests('/busy')[1].time >= 19_995, `${duration} ms`);
  for (const each of [tab, other, other]) calls.push(await each.startJson('/busy'));
  await passTime(19_999);
  await passOthersTime(duration - 1);
  for (const each of [tab, other]) has(await each.run(() => api.snapshot()[`${origin}/busy`]), { inFlight: 0 });
  assertRequests(server, '/busy', 2);
  // Calls return spread over a further quarter of the pause.
  for (const pass of [passTime, passOthersTime]) await pass(5002);
  for (const call of calls) has(await call.result(), { status: 200 });
  assertRequests(server, '/busy', 6);
});

scenario('a pause outlasts a reload', async ({ server, tab }) => {
  server.route('/busy', { status: 429, headers: { 'retry-after': '50' } });
  const config = { defaults: { timeout: { total: '5s' } } };
  await tab.useClient(config);
  await tab.fetch('/busy');
  await tab.reload();
  await tab.useClient(config);
  failsAs(await tab.fetch('/busy'), 'rate-limited');
});

for (const storage of ['indexeddb', 'localstorage', 'memory']) {
  scenario(
    `${storage}: invalidate() and forget() reach the copies of another tab`,
    async ({ server, tab, openTab }) => {
      const other = await openTab();
      for (const each of [tab, other]) await useAccount(each, 'ann', saving({ scope: 'user', storage }));
      for (const path of ['/news', '/inbox']) await answerOnce({ server, tab: other }, path);
      has(await other.fetch('/news'), { source: 'cache' });
      await tab.run(() => api.invalidate('/news'));
      await until(async () => (await other.fetch('/news')).status === 503);
      has(await other.fetch('/inbox'), { source: 'cache' });
      await tab.run(() => api.forget('ann'));
      await until(async () => (await other.fetch('/inbox')).status === 503);
    },
  );
}

scenario('a worker is answered by a copy that its page saved', async (stage) => {
  const { tab, openWorker } = stage;
  const worker = await openWorker(tab);
  await stopClock(worker);
  for (const realm of [tab, worker]) await realm.useClient(saving());
  await answerOnce(stage, '/stats');
  await tab.stored('kept');
  has(await worker.json('/stats'), { data: 'kept', source: 'cache' });
});

/** Has two tabs meet a 401 while the first one's refresh is answered with `step`. */
async function refreshInFirstTab({ server, tab, openTab }, step) {
  const other = await openTab();
  server.route('/me', needsNewToken);
  server.route('/token', [step, { json: 'new' }]);
  for (const each of [tab, other]) await useExpiredToken(each);
  await tab.startJson('/me');
  await arrived(server, '/token');
  const waiting = await other.startJson('/me');
  await other.run(() => until(async () => (await navigator.locks.query()).pending.length > 0));
  assertRequests(server, '/token', 1);
  return { other, waiting };
}

scenario('tabs refresh one at a time, and the second uses the token of the first', async (stage) => {
  const renewal = held({ json: 'new' });
  const passTime = await stopClock(stage.tab);
  const { other, waiting } = await refreshInFirstTab(stage, renewal.step);
  renewal.release();
  // The first tab keeps the lock for 100 ms more, so that the token can reach the second.
  await other.run(() => until(() => localStorage.getItem('token') === 'new'));
  assert.ok(await waiting.isPending());
  await passTime(100);
  has(await waiting.result(), { status: 200 });
  assertRequests(stage.server, '/token', 1);
});

scenario('a tab that closes while it holds the refresh hands it on', async (stage) => {
  const { waiting } = await refreshInFirstTab(stage, { hang: true });
  await stage.tab.close();
  has(await waiting.result(), { status: 200 });
  assertRequests(stage.server, '/token', 2);
});

/** Signs `account` in in the `other` tab, and waits until `tab` has heard of it. */
async function signInElsewhere({ server, tab }, other, account) {
  await signIn(other, account);
  // Messages between tabs keep their order, so once this pause is in, the sign-in is too.
  server.route('/marker', { status: 429, headers: { 'retry-after': '50' } });
  await other.fetch('/marker');
  await tab.event('pause');
}

scenario("a lagging tab's write is not sent with the next user's cookie", async (stage) => {
  const { server, tab, openTab } = stage;
  const other = await openTab();
  const post = { method: 'POST' };
  for (const path of ['/notes', '/sign-out']) server.route(path);
  for (const each of [tab, other]) {
    await useAccount(each, 'ann', { defaults: { retry: false } });
    await each.json('/api/ping');
  }
  await signInElsewhere(stage, other, 'bob');
  failsAs(await tab.json('/notes', post), 'user-changed', { outcome: 'not-sent', attempts: 0 });
  assertRequests(server, '/notes', 0);

  has(await tab.json('/notes', { ...post, headers: { authorization: 'Bearer ann' } }), { status: 200 });
  has(await tab.json('/sign-out', { ...post, policy: { auth: false } }), { status: 200 });
  await signIn(tab, 'bob');
  has(await tab.json('/notes', post), { status: 200 });
});

scenario(
  'after a newer sign-in elsewhere, a tab saves nothing and sends nothing queued until it agrees',
  async ({ server, tab, openTab }) => {
    const other = await openTab();
    const config = { defaults: { ...saving({ scope: 'user' }).defaults, bulkhead: { limit: 1 } } };
    const first = held();
    server.route('/notes', [first.step, {}]);
    for (const each of [tab, other]) {
      await useAccount(each, 'ann', config);
      await each.json('/api/ping');
    }
    await tab.startJson('/notes', { method: 'POST' });
    const queued = await tab.startJson('/notes', { method: 'POST' });

    await signInElsewhere({ server, tab }, other, 'bob');
    first.release();
    failsAs(await queued.result(), 'user-changed', { outcome: 'not-sent' });
    assertRequests(server, '/notes', 1);

    server.route('/inbox', { json: 'sent with the cookie of bob' });
    await tab.json('/inbox');
    server.route('/inbox', OUTAGE);
    assert.equal((await tab.json('/inbox')).data, undefined);

    await signIn(tab, 'bob');
    await answerOnce({ server, tab }, '/inbox');
    has(await tab.json('/inbox'), { data: 'kept', source: 'cache' });
    assert.doesNotMatch(await tab.run(() => storedText()), /cookie of bob/);
  },
);
