import { resultAfter } from '../support/clock.js';
import {
  arrived,
  assert,
  assertRequests,
  failsAs,
  has,
  held,
  QUICK,
  repeat,
  scenario,
  sentHeader,
  until,
} from '../support/index.js';
import { PAYMENTS } from '../support/outbox.js';

const UUID = /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;
const pay = { method: 'POST', json: { amount: 5 } };
const keyed = { defaults: { ...QUICK, idempotencyKey: true } };

scenario('a POST with no key is not retried after a reset, and its outcome is unknown', async ({ server, tab }) => {
  server.route(PAYMENTS, { reset: 'after' });
  await tab.useClient();
  failsAs(await tab.json(PAYMENTS, pay), 'network', { outcome: 'unknown', attempts: 1 });
  assert.equal(server.charges().length, 1);
});

scenario('a keyed payment whose reply is lost is charged once', async ({ server, tab }) => {
  server.route(PAYMENTS, [{ reset: 'after' }, { status: 504, commit: true }, {}]);
  await tab.useClient(keyed);
  const result = await tab.json(PAYMENTS, pay);
  has(result, { status: 201, attempts: 3, outcome: 'accepted' });
  assert.match(result.idempotencyKey, UUID);
  assert.deepEqual(sentHeader(server, PAYMENTS, 'idempotency-key'), Array(3).fill(result.idempotencyKey));
  assert.equal(server.charges().length, 1);
  assert.notEqual((await tab.json(PAYMENTS, pay)).idempotencyKey, result.idempotencyKey);
});

scenario('a 409 is retried while the first attempt is still running', async ({ server, tab }) => {
  const first = held();
  server.route(PAYMENTS, [first.step, {}]);
  const retry = { attempts: 8, baseDelay: 50 };
  await tab.useClient({ defaults: { idempotencyKey: true, timeout: { attempt: 400 }, retry } });
  const call = await tab.startJson(PAYMENTS, pay);
  await until(() => server.requests(PAYMENTS).some(({ status }) => status === 409));
  first.release();
  has(await call.result(), { status: 201, outcome: 'accepted' });
  assert.equal(server.charges().length, 1);
});

scenario(
  'a key can be quoted, renamed, given per call or set as a header, and reads get none',
  async ({ server, tab }) => {
    server.route('/order');
    await tab.useClient(keyed);
    await tab.json('/order', { ...pay, policy: { idempotencyKey: 'order-1' } });
    has(await tab.json('/order', { ...pay, headers: { 'Idempotency-Key': 'order-2' } }), { idempotencyKey: 'order-2' });
    await tab.json('/order', { ...pay, policy: { idempotencyKey: { header: 'X-Request-Key', quoted: true } } });
    await tab.json('/order');
    assert.deepEqual(sentHeader(server, '/order', 'idempotency-key'), ['order-1', 'order-2', undefined, undefined]);
    assert.match(JSON.parse(sentHeader(server, '/order', 'x-request-key')[2]), UUID);
  },
);

scenario("a write's outcome says what the server may have done", async ({ server, tab }) => {
  await tab.useClient({ defaults: { ...keyed.defaults, breaker: false } });
  const cases = [
    [[{ status: 201 }], 'accepted', 1],
    [[{ status: 409 }], 'rejected', 1],
    [[{ status: 429 }], 'rejected', 3],
    [[{ status: 504 }], 'unknown', 3],
    [[{ status: 500 }, { status: 400 }], 'unknown', 2],
    [[{ reset: 'after' }, { status: 429 }], 'unknown', 3],
  ];
  for (const [steps, outcome, attempts] of cases) {
    server.route('/order', steps);
    has({ steps, ...(await tab.fetch('/order', { method: 'POST' })) }, { steps, outcome, attempts });
  }
});

scenario('a write that times out is unknown, and carries its key for a later try', async (stage) => {
  const { server, tab } = stage;
  server.route('/order', { hang: true });
  await tab.useClient({ defaults: { idempotencyKey: true, timeout: { total: 400 } } });
  failsAs(await resultAfter(400, stage, tab.startJson, '/order', pay), 'timeout', {
    outcome: 'unknown',
    idempotencyKey: sentHeader(server, '/order', 'idempotency-key')[0],
  });
});

scenario('a write that got a 2xx is accepted and never repeated, even with a bad body', async ({ server, tab }) => {
  server.route('/order', [{ body: 'Thanks!' }, { cut: true }]);
  await tab.useClient(keyed);
  for (const result of await repeat(2, () => tab.json('/order', pay))) {
    has(result, { rejected: { outcome: 'accepted', attempts: 1 } });
  }
});

scenario('a write that was redirected is never repeated', async ({ server, tab }) => {
  server.route('/order', { redirect: '/receipt', status: 303 });
  server.route('/receipt', { status: 503 });
  await tab.useClient(keyed);
  has(await tab.fetch('/order', { method: 'POST' }), { status: 503, attempts: 1 });
  assertRequests(server, '/order', 1);
});

scenario('a newer write to a URL ends the retries of an older one', async ({ server, tab }) => {
  const older = held({ status: 503 });
  server.route('/draft', [older.step, {}]);
  await tab.useClient({ defaults: QUICK });
  const call = await tab.startFetch('/draft', { method: 'PUT', body: 'old' });
  await arrived(server, '/draft');
  await tab.fetch('/draft', { method: 'PUT', body: 'new' });
  older.release();
  has(await call.result(), { status: 503, attempts: 1 });
  assert.deepEqual(
    server.requests().map(({ body }) => `${body}`),
    ['old', 'new'],
  );
});

scenario('a key header whose value is missing gets a key, so that two payments are two', async ({ server, tab }) => {
  await tab.useClient({ defaults: { idempotencyKey: true } });
  await tab.run(async () => {
    const payment = { method: 'POST', json: { amount: 5 }, headers: { 'Idempotency-Key': undefined } };
    await api.json('/api/payments', payment);
    await api.json('/api/payments', payment);
  });
  assert.equal(server.charges().length, 2);
});

scenario('a write that is redirected to a sign-in page is not said to be accepted', async ({ server, tab }) => {
  server.route('/pay', { status: 302, headers: { location: '/login' } });
  server.route('/login', { body: '<form>', headers: { 'content-type': 'text/html' } });
  await tab.useClient();
  failsAs(await tab.json('/pay', { method: 'POST' }), 'invalid-body', { outcome: 'unknown', attempts: 1 });
});
