import { stopClock } from '../support/clock.js';
import {
  arrived,
  assert,
  assertRequests,
  failsAs,
  has,
  held,
  LONG,
  QUICK,
  scenario,
  sentHeader,
  until,
} from '../support/index.js';
import { answerOnce, OUTAGE, saving } from '../support/saved-copies.js';
import { signIn, useAccount } from '../support/sign-in.js';

const perUser = saving({ scope: 'user' });

scenario("after a change of user in an outage, nothing of the first user's is served", async (stage) => {
  const { tab } = stage;
  await useAccount(tab, 'ann', perUser);
  await answerOnce(stage, '/inbox', { json: 'for ann', headers: { 'cache-control': 'private' } });
  await tab.stored('for ann');
  for (const account of [null, 'bob']) {
    await signIn(tab, account);
    failsAs(await tab.json('/inbox'), 'http');
  }
  await tab.reload();
  await stopClock(tab);
  await useAccount(tab, 'bob', perUser);
  failsAs(await tab.json('/inbox'), 'http');
  failsAs(await tab.json('/inbox', { policy: saving().defaults }), 'http');
  await signIn(tab, 'ann');
  has(await tab.json('/inbox'), { data: 'for ann', source: 'cache' });
});

scenario('nothing is saved while nobody is signed in', async (stage) => {
  await useAccount(stage.tab, null, perUser);
  has(await answerOnce(stage, '/inbox'), { status: 200 });
  failsAs(await stage.tab.json('/inbox'), 'http');
});

scenario("the user scope does not trust the browser's HTTP cache", async ({ server, tab }) => {
  const headers = { 'cache-control': 'private, max-age=600' };
  server.route('/inbox', [
    { json: 'for ann', headers },
    { json: 'for bob', headers },
  ]);
  await useAccount(tab, 'ann', perUser);
  await tab.json('/inbox');
  await signIn(tab, 'bob');
  has(await tab.json('/inbox'), { data: 'for bob' });
});

scenario('a queued write and a retry are not sent for the next user', async ({ server, tab }) => {
  const first = held(OUTAGE);
  server.route('/notes', [first.step, {}]);
  await useAccount(tab, 'ann', { defaults: { ...QUICK, bulkhead: { limit: 1 } } });
  const retried = await tab.startJson('/notes?a', { method: 'PUT' });
  const queued = await tab.startJson('/notes?b', { method: 'POST' });
  await arrived(server, '/notes');
  await signIn(tab, 'bob');
  first.release();
  failsAs(await retried.result(), 'user-changed', { outcome: 'unknown' });
  failsAs(await queued.result(), 'user-changed', { outcome: 'not-sent' });
  assertRequests(server, '/notes', 1);
});

scenario('a read in flight during a change of user is not delivered, shared or saved', async ({ server, tab }) => {
  const answer = held({ json: 'for ann' });
  server.route('/inbox', [answer.step, OUTAGE]);
  await useAccount(tab, 'ann', { defaults: { ...perUser.defaults, coalesce: true } });
  const anns = await tab.startJson('/inbox');
  await arrived(server, '/inbox');
  await signIn(tab, 'bob');
  const bobs = await tab.startJson('/inbox');
  answer.release();
  failsAs(await anns.result(), 'user-changed');
  failsAs(await bobs.result(), 'http');
  failsAs(await tab.json('/inbox'), 'http');
});

/** Starts a read with nobody signed in, whose first attempt fails only after these users have each made a call. */
async function readBeforeSignIns({ server, tab }, accounts) {
  const first = held(OUTAGE);
  server.route('/inbox', [first.step, { json: 'mail' }]);
  await tab.useClient((defaults) => {
    const user = () => globalThis.account;
    return { defaults, user, auth: { token: user } };
  }, QUICK);
  const call = await tab.startJson('/inbox');
  await arrived(server, '/inbox');
  for (const account of accounts) {
    await signIn(tab, account);
    await tab.json('/api/ping');
  }
  first.release();
  return call.result();
}

scenario('a read made before anyone is signed in goes on under the first user', async (stage) => {
  has(await readBeforeSignIns(stage, ['ann']), { data: 'mail' });
  assert.deepEqual(sentHeader(stage.server, '/inbox', 'authorization'), [undefined, 'Bearer ann']);
});

scenario('a read made before anyone is signed in does not pass to a second user', async (stage) => {
  failsAs(await readBeforeSignIns(stage, ['ann', 'bob']), 'user-changed');
  assertRequests(stage.server, '/inbox', 1);
});

scenario("a read that fails after a change of user does not get the first user's copy", async (stage) => {
  const { server, tab } = stage;
  await useAccount(tab, 'ann', saving({ scope: 'user', after: LONG }));
  await answerOnce(stage, '/inbox');
  const failure = held(OUTAGE);
  server.route('/inbox', failure.step);
  const call = await tab.startJson('/inbox');
  await arrived(server, '/inbox', 2);
  await signIn(tab, 'bob');
  failure.release();
  failsAs(await call.result(), 'user-changed');
});

scenario("a public copy found by a user's token is not served once they have signed out", async (stage) => {
  const { server, tab } = stage;
  await tab.useClient(
    (config) => {
      globalThis.account = 'ann';
      return { ...config, user: () => account, auth: { token: () => account } };
    },
    saving({ after: LONG }),
  );
  await answerOnce(stage, '/inbox');
  has(await tab.json('/inbox'), { source: 'cache' });
  const failure = held(OUTAGE);
  server.route('/inbox', failure.step);
  const call = await tab.startJson('/inbox');
  await arrived(server, '/inbox', 3);
  await signIn(tab, null);
  failure.release();
  failsAs(await call.result(), 'user-changed');
});

scenario("a user's copy outlives their token, and no token is stored", async (stage) => {
  const { tab } = stage;
  await tab.useClient((config) => {
    globalThis.token = 'secret-one';
    return { ...config, user: () => 'ann', headers: { 'x-api-key': 'secret-key' }, auth: { token: () => token } };
  }, perUser);
  await answerOnce(stage, '/inbox', { json: 'kept', headers: { 'access-token': 'secret-next' } });
  await tab.stored('kept');
  await tab.run(() => {
    token = 'secret-two';
  });
  has(await tab.json('/inbox'), { source: 'cache' });
  assert.doesNotMatch(await tab.run(() => storedText()), /secret-/);
});

scenario("forget() erases one user's copies and keeps the rest", async (stage) => {
  const { tab } = stage;
  await useAccount(tab, 'ann', perUser);
  await answerOnce(stage, '/inbox', { json: 'for ann' });
  await signIn(tab, 'bob');
  await answerOnce(stage, '/inbox', { json: 'for bob' });
  await tab.stored('for ann');
  await tab.run(() => api.forget('ann'));
  assert.doesNotMatch(await tab.run(() => storedText()), /for ann/);
  has(await tab.json('/inbox'), { data: 'for bob' });
  await signIn(tab, 'ann');
  failsAs(await tab.json('/inbox'), 'http');
});

scenario('an answer in flight during forget() does not bring the data back', async ({ server, tab }) => {
  const answer = held({ json: 'for ann' });
  server.route('/inbox', [answer.step, OUTAGE]);
  await useAccount(tab, 'ann', perUser);
  const call = await tab.startJson('/inbox');
  await arrived(server, '/inbox');
  await tab.run(() => api.forget('ann'));
  answer.release();
  await call.result();
  failsAs(await tab.json('/inbox'), 'http');
});

scenario('the user scope, retries and probes cause no preflight on another origin', async ({ server, tab }) => {
  server.route('/inbox', [{ ...OUTAGE, times: 2 }, {}], { cors: 'simple' });
  const breaker = { failures: 2, coolDown: 20, maxCoolDown: 20 };
  await useAccount(tab, 'ann', { defaults: { ...QUICK, breaker, stale: { scope: 'user' } } });
  await until(async () => (await tab.json(`${server.otherOrigin}/inbox`)).status === 200);
  assert.deepEqual(
    server.requests().map(({ method }) => method),
    ['GET', 'GET', 'GET'],
  );
});

scenario('a user() that throws costs no request', async ({ tab }) => {
  await tab.useClient((config) => ({ ...config, user: () => globalThis.account.id }), perUser);
  has(await tab.json('/api/ping'), { status: 200 });
});

/** Reads Bob's mail in a tab that still believes in Ann, and waits until that tab knows better and the copy is gone. */
async function readInLaggingTab({ server, tab }, afterRead) {
  server.route('/inbox', { json: 'for bob' });
  await useAccount(tab, 'ann', perUser);
  has(await tab.json('/inbox'), { data: 'for bob' });
  await afterRead?.();
  await until(async () => (await tab.json('/api/ping', { method: 'POST' })).rejected?.code === 'user-changed');
  await until(async () => !/for bob/.test(await tab.run(() => storedText())));
  await tab.json('/inbox');
  await tab.event('storage', { reason: 'user-changed' });
}

scenario("a copy saved as the last user's is dropped by a tab that knows the next", async (stage) => {
  const other = await stage.openTab();
  // Any earlier, and a blur or a late message could tell of Bob while the read is in flight, which would fail it.
  await other.run(() => {
    globalThis.spy = new BroadcastChannel('resilient-fetch:default');
    spy.onmessage = ({ data }) => {
      if (data.type === 'saved') account = 'bob';
    };
  });
  await useAccount(other, 'ann', perUser);
  await other.json('/api/ping', { method: 'POST' });
  await readInLaggingTab(stage);
});

scenario("a tab that hears of the next user drops what it saved as the last user's", async (stage) => {
  const other = await stage.openTab();
  await useAccount(other, 'ann', perUser);
  await other.json('/api/ping', { method: 'POST' });
  await readInLaggingTab(stage, async () => {
    await stage.tab.stored('for bob');
    await signIn(other, 'bob');
    await other.json('/api/ping', { method: 'POST' });
  });
});

scenario('a tab that loses the focus tells the others of its new user', async (stage) => {
  const { tab } = stage;
  const other = await stage.openTab();
  for (const own of [tab, other]) {
    await useAccount(own, 'ann', {});
    await own.json('/api/ping');
  }
  await other.run(() => {
    account = 'bob';
    dispatchEvent(new Event('blur'));
  });
  await until(async () => (await tab.json('/api/ping', { method: 'POST' })).rejected?.code === 'user-changed');
});

scenario('a forget() that storage refused is finished after a reload', async (stage) => {
  const { tab } = stage;
  await useAccount(tab, 'ann', perUser);
  await answerOnce(stage, '/inbox', { json: 'for ann' });
  await tab.stored('for ann');
  await tab.run(() => {
    IDBObjectStore.prototype.delete = () => {
      throw new DOMException('Refused', 'UnknownError');
    };
    return api.forget('ann');
  });
  assert.match(await tab.run(() => storedText()), /for ann/);
  await tab.reload();
  await useAccount(tab, 'ann', perUser);
  failsAs(await tab.json('/inbox'), 'http');
  await until(async () => !/for ann/.test(await tab.run(() => storedText())));
});
