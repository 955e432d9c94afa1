import {
  arrived,
  assert,
  assertRequests,
  chromiumOnly,
  failsAs,
  has,
  held,
  hungUp,
  scenario,
  sentHeader,
  until,
} from '../../support/index.js';
import { setOffline } from '../../support/offline.js';
import { charged, KEYED, PATIENT, PAYMENTS, useOutbox } from '../../support/outbox.js';

/** Moves the date on by more than the day that a key lives. */
const outliveKeys = (tab) =>
  tab.run(() => {
    const { now } = Date;
    Date.now = () => now() + 25 * 3_600_000;
  });

scenario('a write is delivered with its key, and its receipt gives the answer', async ({ server, tab }) => {
  const outbox = await useOutbox(tab);
  const receipt = await outbox.add({ amount: 5 });
  has(await outbox.delivered(receipt), { status: 201, data: { id: 1 }, body: '{"id":1}' });
  assert.deepEqual(server.charges(), [{ key: receipt.idempotencyKey, body: '{"amount":5}' }]);
  assert.deepEqual(await outbox.list(), []);
  has(await outbox.event('delivered'), { status: 201, entry: { id: receipt.id, outcome: 'accepted', attempts: 1 } });
});

scenario('after a 500 it stays queued, holds back the next, and survives a reload', async ({ server, tab }) => {
  server.route(PAYMENTS, [{ status: 500, commit: true }, {}]);
  const outbox = await useOutbox(tab, { options: PATIENT });
  const first = await outbox.add(1);
  await outbox.add(2);
  await outbox.event('postponed');
  has(await outbox.list(), [
    { id: first.id, state: 'pending', problem: 'http', status: 500, outcome: 'unknown', attempts: 1 },
    { state: 'pending', outcome: 'not-sent', attempts: 0 },
  ]);
  await tab.reload();
  await (await useOutbox(tab, { options: PATIENT })).drained();
  assert.deepEqual(charged(server), [1, 2]);
  assert.deepEqual(sentHeader(server, PAYMENTS, 'idempotency-key').slice(0, 2), Array(2).fill(first.idempotencyKey));
});

scenario(
  'a refusal is kept with its answer, lets the next go, and can be read and retried',
  async ({ server, tab }) => {
    server.route(PAYMENTS, [{ status: 422, json: { error: 'No funds' } }, {}]);
    const outbox = await useOutbox(tab);
    const refused = await outbox.add(1);
    await outbox.delivered(await outbox.add(2));
    const entry = { id: refused.id, state: 'rejected', outcome: 'rejected', status: 422, body: '{"error":"No funds"}' };
    failsAs(await outbox.delivered(refused), 'rejected', { name: 'OutboxError', entry });
    has(await outbox.list(), [entry]);
    assert.equal(await tab.run(async (id) => (await outbox.read(id)).json(), refused.id), 1);
    has(await outbox.delivered(await outbox.retry(refused.id)), { status: 201 });
    has(server.charges()[1], { key: refused.idempotencyKey, body: '1' });
    failsAs(await outbox.retry(refused.id), 'not-found');
  },
);

scenario('a removed entry is never sent, and one removed in flight is called off', async ({ server, tab }) => {
  server.route(PAYMENTS, [{ hang: true, status: 500 }, {}]);
  const outbox = await useOutbox(tab);
  const [flying, waiting, last] = [await outbox.add(1), await outbox.add(2), await outbox.add(3)];
  await arrived(server, PAYMENTS);
  has(await outbox.remove(waiting.id), { outcome: 'not-sent' });
  has(await outbox.remove(flying.id), { outcome: 'unknown' });
  await hungUp(server, PAYMENTS);
  failsAs(await outbox.delivered(waiting), 'removed');
  await outbox.delivered(last);
  assert.deepEqual(charged(server), [3]);
});

scenario('a fallback is never taken for an answer', async ({ server, tab }) => {
  server.route(PAYMENTS, { status: 503 });
  const config = { ...KEYED, endpoints: { [`POST ${PAYMENTS}`]: { fallback: 'discard' } } };
  const outbox = await useOutbox(tab, { config, options: PATIENT });
  await outbox.add(1, { policy: { fallback: { json: 'paid' } } });
  assert.deepEqual(await outbox.flush(), { pending: 1 });
  has(await outbox.list(), [{ state: 'pending', status: 503 }]);
});

scenario('a redirect to a sign-in page delivers nothing, unless redirects are asked for', async ({ server, tab }) => {
  server.route('/sign-in', { body: '<form>' });
  server.route('/notes', { redirect: '/sign-in' });
  const outbox = await useOutbox(tab, { options: PATIENT });
  await outbox.add(1, {}, '/notes');
  has(await outbox.event('postponed'), { entry: { state: 'pending', problem: 'redirected', outcome: 'unknown' } });
  assertRequests(server, '/sign-in', 0);
  has(await outbox.delivered(await outbox.add(2, { redirect: 'follow', lane: 'other' }, '/notes')), { body: '<form>' });
});

scenario('a 2xx delivers, whatever is wrong with its body', async ({ server, tab }) => {
  server.route('/notes', [
    { cut: true },
    { status: 204, body: '' },
    { body: 'x'.repeat(3_000_000), stall: true },
    { json: 7 },
  ]);
  const outbox = await useOutbox(tab);
  for (const status of [200, 204, 200]) has(await outbox.delivered(await outbox.add(1, {}, '/notes')), { status });
  const checked = await tab.run(async () => {
    const schema = { '~standard': { validate: () => ({ issues: ['not a note'] }) } };
    return (await outbox.add('/notes', { method: 'POST', schema })).delivered;
  });
  has(checked, { status: 200, issues: ['not a note'] });
  assertRequests(server, '/notes', 4);
});

scenario('neither flush() nor a reload cuts a Retry-After short', async ({ server, tab }) => {
  server.route(PAYMENTS, [{ status: 500, headers: { 'retry-after': '2' } }, {}]);
  const outbox = await useOutbox(tab);
  await outbox.add(1);
  await outbox.event('postponed');
  await outbox.flush();
  await tab.reload();
  await (await useOutbox(tab)).drained();
  const [first, second] = server.requests(PAYMENTS);
  assert.ok(second.time - first.time >= 1990);
});

scenario('an open breaker sends nothing, and leaves no doubt about the entry', async ({ server, tab }) => {
  const outbox = await useOutbox(tab, { config: { defaults: { idempotencyKey: true } }, options: PATIENT });
  await tab.run((path) => api.breaker(path).isolate(), PAYMENTS);
  await outbox.add(1);
  has(await outbox.event('postponed'), { entry: { problem: 'circuit-open', outcome: 'not-sent' } });
  await tab.run((path) => api.breaker(path).reset(), PAYMENTS);
  assert.deepEqual(await outbox.flush(), { pending: 0 });
  assertRequests(server, PAYMENTS, 1);
});

scenario('an entry that may have arrived longer ago than its key lives becomes unknown', async ({ server, tab }) => {
  server.route(PAYMENTS, [{ reset: 'after' }, {}]);
  const outbox = await useOutbox(tab, { options: PATIENT });
  const doubtful = await outbox.add(1);
  await outbox.add(2);
  await outbox.event('postponed');
  await outliveKeys(tab);
  await outbox.flush();
  failsAs(await outbox.delivered(doubtful), 'unknown', { entry: { state: 'unknown', problem: 'key-expired' } });
  assert.deepEqual(
    server.requests(PAYMENTS).map(({ body }) => `${body}`),
    ['1', '2'],
  );
  await outbox.delivered(await outbox.retry(doubtful.id));
  assert.deepEqual(charged(server), [1, 2]);
});

scenario('a 409 for a payment that is still running is waited out', async ({ server, tab }) => {
  const slow = held();
  server.route(PAYMENTS, [slow.step, {}]);
  const outbox = await useOutbox(tab);
  const receipt = await outbox.add(1, { policy: { timeout: { total: '1s' } } });
  await until(() => server.requests(PAYMENTS).filter(({ status }) => status === 409).length >= 2);
  slow.release();
  has(await outbox.delivered(receipt), { status: 201 });
  assert.deepEqual(charged(server), [1]);
});

scenario('a lane that is stuck holds up no other', async ({ server, tab }) => {
  server.route('/photos', { hang: true });
  const outbox = await useOutbox(tab);
  await outbox.add('photo', { lane: 'photos' }, '/photos');
  await outbox.delivered(await outbox.add(1));
  has(await outbox.list(), [{ lane: 'photos' }]);
});

scenario('a direct PUT that ends the retries of a queued one leaves it parked', async ({ server, tab }) => {
  server.route('/doc', [{ status: 503 }, {}]);
  const config = { defaults: { latest: true, retry: { baseDelay: '9s', jitter: 0 } } };
  const outbox = await useOutbox(tab, { config });
  const receipt = await outbox.add('queued', { method: 'PUT' }, '/doc');
  await tab.event('retry');
  await tab.json('/doc', { method: 'PUT', json: 'direct' });
  has(await outbox.delivered(receipt), { rejected: { code: 'unknown', entry: { problem: 'superseded' } } });
  has(await outbox.delivered(await outbox.retry(receipt.id)), { status: 200 });
  assert.deepEqual(sentHeader(server, '/doc', 'idempotency-key'), Array(3).fill(undefined));
});

scenario(
  'offline it sends nothing, and coming online ends the wait',
  chromiumOnly('WebDriver cannot take a page offline'),
  async ({ server, tab }) => {
    const outbox = await useOutbox(tab, { options: PATIENT });
    await setOffline(tab, true);
    const receipt = await outbox.add(1);
    assert.deepEqual(await outbox.flush(), { pending: 1 });
    has(await outbox.list(), [{ outcome: 'not-sent' }]);
    await setOffline(tab, false);
    await outbox.delivered(receipt);
    assert.deepEqual(charged(server), [1]);
  },
);

scenario('a browser that only thinks it is offline still delivers', async ({ tab }) => {
  await tab.run(() => {
    Object.defineProperty(Navigator.prototype, 'onLine', { get: () => false });
  });
  const outbox = await useOutbox(tab);
  has(await outbox.delivered(await outbox.add(1)), { status: 201 });
});

scenario('a listener may throw or call back in, and close() keeps the entries', async ({ server, tab }) => {
  server.route(PAYMENTS, [{ hang: true, status: 500 }, {}]);
  const outbox = await useOutbox(tab);
  await tab.run(() => {
    console.error = () => {};
    outbox.on('added', () => {
      globalThis.listed = outbox.list();
      throw new Error('The listener is broken');
    });
  });
  const receipt = await outbox.add(1);
  has(await tab.run(() => listed), [{ id: receipt.id }]);
  await arrived(server, PAYMENTS);
  await tab.run(() => outbox.close());
  await hungUp(server, PAYMENTS);
  failsAs(await outbox.delivered(receipt), 'closed');
  failsAs(await outbox.add(2), 'closed');
  await (await useOutbox(tab)).drained();
  assert.deepEqual(charged(server), [1]);
});

scenario('a write that needs no key is still sent when a key would have expired', async ({ server, tab }) => {
  server.route('/doc', [{ status: 503 }, {}]);
  const outbox = await useOutbox(tab, { config: { defaults: { retry: false } }, options: PATIENT });
  const receipt = await outbox.add(1, { method: 'PUT' }, '/doc');
  await outbox.event('postponed');
  await outliveKeys(tab);
  await outbox.flush();
  has(await outbox.delivered(receipt), { status: 200 });
});

scenario("text gets the content type that a direct call's would have", async ({ server, tab }) => {
  server.route('/doc');
  for (const headers of [{}, { 'content-type': 'application/json' }]) {
    await useOutbox(tab, { config: { headers } });
    await tab.run(async () => {
      for (const headers of [{}, { 'Content-Type': 'text/csv' }]) {
        await api('/doc', { method: 'PUT', body: '1', headers });
        await (await outbox.add('/doc', { method: 'PUT', body: '1', headers })).delivered;
      }
      outbox.close();
    });
  }
  const types = ['text/plain;charset=UTF-8', 'text/csv', 'application/json', 'text/csv'];
  assert.deepEqual(
    sentHeader(server, '/doc', 'content-type'),
    types.flatMap((type) => [type, type]),
  );
});
