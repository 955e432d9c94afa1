import { assert, assertRequests, failsAs, has, scenario, sentHeader } from '../../support/index.js';
import { charged, KEYED, PATIENT, PAYMENTS, useOutbox } from '../../support/outbox.js';
import { needsNewToken, signIn } from '../../support/sign-in.js';

const setToken = (tab, token) => tab.run((token) => void Object.assign(globalThis, { token }), token);

scenario("one user's entries are neither shown to the next nor sent as theirs", async ({ server, tab }) => {
  server.route(PAYMENTS, [{ status: 503 }, {}]);
  const outbox = await useOutbox(tab, { options: PATIENT });
  const anns = await outbox.add('ann');
  await outbox.event('postponed');
  await signIn(tab, null);
  failsAs(await outbox.add('nobody'), 'no-user');
  await signIn(tab, 'bob');
  assert.deepEqual(await outbox.list(), []);
  failsAs(await outbox.retry(anns.id), 'not-found');
  assert.ok(!(await outbox.remove(anns.id)));
  await outbox.add('bob');
  await outbox.flush();
  assert.deepEqual(charged(server), ['bob']);
  await signIn(tab, 'ann');
  await outbox.delivered(anns);
  assert.deepEqual(charged(server), ['bob', 'ann']);
});

scenario('a 401 waits for a new sign-in, and no credential is ever stored', async ({ server, tab }) => {
  server.route(PAYMENTS, ({ headers }) => (headers.authorization === 'Bearer secret-new' ? {} : { status: 401 }));
  const config = { ...KEYED, headers: { 'x-api-key': 'secret-key' } };
  const outbox = await useOutbox(tab, { config, options: { baseDelay: 1, maxDelay: '10m' }, account: 'secret-id' });
  await setToken(tab, 'secret-old');
  const receipt = await outbox.add('the-payment');
  has(await outbox.event('postponed'), { entry: { state: 'pending', status: 401, outcome: 'rejected' } });
  const stored = await tab.run(() => storedText());
  assert.match(stored, /the-payment/);
  assert.doesNotMatch(stored, /secret/);
  await setToken(tab, 'secret-new');
  await outbox.flush();
  await outbox.delivered(receipt);
  assert.deepEqual(sentHeader(server, PAYMENTS, 'x-api-key'), ['secret-key', 'secret-key']);
});

scenario('a write that is replayed after its token expired goes with a renewed one', async ({ server, tab }) => {
  server.route(PAYMENTS, [{ status: 503 }, needsNewToken]);
  const outbox = await useOutbox(tab, { options: PATIENT });
  await tab.run((config) => {
    let token = 'old';
    const refresh = async () => {
      token = 'new';
    };
    api.configure({ ...config, user: () => account, auth: { token: () => token, refresh } });
  }, KEYED);
  await outbox.add(1);
  await outbox.event('postponed');
  assert.deepEqual(await outbox.flush(), { pending: 0 });
  assert.deepEqual(sentHeader(server, PAYMENTS, 'authorization'), ['Bearer old', 'Bearer old', 'Bearer new']);
  assert.deepEqual(charged(server), [1]);
});

scenario(
  'a tab that lags behind a sign-in in another sends nothing until they agree',
  async ({ server, tab, openTab }) => {
    const lagging = await useOutbox(tab);
    await lagging.list();
    const other = await openTab();
    await useOutbox(other, { account: 'bob' });
    await tab.run(() => until(() => api[Symbol.for('resilient-fetch.internals')].core().user()[1]));
    const receipt = await lagging.add('ann');
    assert.deepEqual(await lagging.flush(), { pending: 1 });
    assertRequests(server, PAYMENTS, 0);
    await signIn(other, 'ann');
    await lagging.delivered(receipt);
  },
);
