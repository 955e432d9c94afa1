import { arrived, assert, failsAs, has, held, LONG, scenario, until } from '../support/index.js';
import { charged, PAYMENTS, useOutbox } from '../support/outbox.js';

/** The core calls these with no `catch`, so what they throw unwinds through it. */
const sabotage = (tab, object, method) =>
  tab.run(
    (object, method) => {
      const original = globalThis[object][method];
      globalThis[object][method] = () => {
        globalThis[object][method] = original;
        throw new RangeError('sabotaged');
      };
      globalThis.logged = [];
      console.error = (...parts) => logged.push(parts.join(' '));
    },
    object,
    method,
  );

scenario('an exception that unwinds through a task rejects every call and read in flight', async ({ server, tab }) => {
  const failure = held({ status: 503 });
  server.route('/fails', failure.step);
  server.route('/hangs', { hang: true });
  server.route('/stalls', { stall: true });
  await tab.useClient({ defaults: { timeout: { total: LONG, attempt: LONG, idle: LONG } } });
  await tab.run(async () => {
    globalThis.reading = (await api('/stalls')).text().catch(describeError);
    globalThis.ofAnotherClient = settle(resilientFetch('/hangs?another'));
  });
  const calls = [await tab.startFetch('/hangs', { method: 'POST' }), await tab.startFetch('/fails')];
  await arrived(server, '/hangs', 2);
  await arrived(server, '/fails');
  // The jitter of the retry asks for it.
  await sabotage(tab, 'Math', 'random');
  failure.release();

  for (const call of calls) failsAs(await call.result(), 'internal', { outcome: 'unknown' });
  failsAs(await tab.run(() => ofAnotherClient), 'internal', { outcome: 'unknown' });
  has(await tab.run(() => reading), { code: 'internal' });
  assert.deepEqual(await tab.run(() => logged), ['resilient-fetch: the core has crashed RangeError: sabotaged']);
});

scenario('after a crash in a method, later calls reject with the cause, and clean-up still works', async (stage) => {
  const { server, tab } = stage;
  server.route('/hangs', { hang: true });
  await tab.useClient();
  await tab.run(() => {
    globalThis.unsubscribe = api.on('call', () => {});
  });
  const inFlight = await tab.startFetch('/hangs');
  await arrived(server, '/hangs');
  await sabotage(tab, 'performance', 'now');
  await assert.rejects(
    tab.run(() => api.snapshot()),
    /the core has crashed/,
  );

  failsAs(await inFlight.result(), 'internal', { outcome: 'unknown' });
  failsAs(await tab.json('/api/ping'), 'internal', { outcome: 'not-sent' });
  const causes = await tab.run(() =>
    Promise.all([api('/api/ping'), api.invalidate()].map((call) => call.catch((error) => `${error.cause}`))),
  );
  assert.deepEqual(causes, Array(2).fill('RangeError: sabotaged'));
  await tab.run(() => [unsubscribe(), api.close()]);
});

scenario('a crash lets go of the locks that other tabs wait for', async ({ server, tab }) => {
  server.route('/me', { status: 401 });
  await tab.useClient(() => ({ auth: { token: () => 'old', refresh: () => new Promise(() => {}) } }));
  const heldLocks = () => tab.run(async () => (await navigator.locks.query()).held.length);
  const call = await tab.startFetch('/me');
  await until(heldLocks);
  await sabotage(tab, 'performance', 'now');
  failsAs(await tab.fetch('/me'), 'internal');
  failsAs(await call.result(), 'internal');
  await until(async () => (await heldLocks()) === 0);
});

scenario('a revoked proxy among the options is refused, and crashes nothing', async ({ tab }) => {
  await tab.useClient();
  const result = await tab.run(() => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    return settle(api('/api/ping', { policy: { retry: proxy } }));
  });
  assert.match(result.rejected.message, /policy\.retry/);
  has(await tab.json('/api/ping'), { status: 200 });
});

scenario("a crash of the outbox's core rejects what waits for it, and the entry is kept", async ({ server, tab }) => {
  // With a status it never reaches the API, where its key would stay taken for ever.
  server.route(PAYMENTS, { hang: true, status: 503, times: 1 });
  const outbox = await useOutbox(tab);
  const receipt = await outbox.add({ amount: 5 });
  await arrived(server, PAYMENTS);
  await sabotage(tab, 'crypto', 'getRandomValues');
  failsAs(await outbox.add({ amount: 6 }), 'internal');
  failsAs(await outbox.delivered(receipt), 'internal');
  failsAs(await outbox.list(), 'internal');
  has(await tab.json('/api/ping'), { status: 200 });

  await tab.reload();
  await (await useOutbox(tab)).drained();
  assert.deepEqual(charged(server), [{ amount: 5 }]);
});
