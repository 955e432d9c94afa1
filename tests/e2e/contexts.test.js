import { withClockStopped } from '../support/clock.js';
import { engineName, INSECURE_HOST } from '../support/engines.js';
import {
  arrived,
  assert,
  assertRequests,
  failsAs,
  has,
  held,
  hungUp,
  LONG,
  QUICK,
  repeat,
  scenario,
  sentHeader,
  until,
} from '../support/index.js';
import { charged, PATIENT, PAYMENTS, useOutbox } from '../support/outbox.js';
import { OUTAGE, saving } from '../support/saved-copies.js';

/** `facts` are what `describeRealm` must find, so that a test cannot pass somewhere other than it claims. */
const CONTEXTS = {
  'a page': { facts: { scope: 'Window', isSecureContext: true, protocol: 'http/1.1' } },
  'a dedicated worker': { guest: 'worker', facts: { scope: 'DedicatedWorkerGlobalScope' } },
  'a service worker': { guest: 'serviceWorker', facts: { scope: 'ServiceWorkerGlobalScope' } },
  'an insecure origin': { front: { hostname: INSECURE_HOST }, facts: { isSecureContext: false, hasLocks: false } },
  'a sandboxed frame': { front: {}, guest: 'sandbox', facts: { isOpaque: true }, isStorageDenied: true },
  'a page on HTTP/2': { front: { protocol: 'h2' }, facts: { protocol: 'h2' } },
};

const describeRealm = () => ({
  scope: globalThis.constructor.name,
  isSecureContext,
  isOpaque: origin === 'null',
  hasLocks: 'locks' in navigator,
  protocol: performance.getEntriesByType('navigation')[0]?.nextHopProtocol,
});

for (const [name, { front, guest, facts, isStorageDenied }] of Object.entries(CONTEXTS)) {
  scenario(`the policies and the outbox in ${name}`, { front }, async ({ server, tab, openGuest }) => {
    const realm = guest ? await openGuest(tab, guest) : tab;
    has(await realm.run(describeRealm), facts);
    // To a sandboxed frame, every origin is another's.
    const stage = { server, realm, front, route: (path, steps) => server.route(path, steps, { cors: true }) };
    for (const check of [retries, timesOut, breaksAndRecovers, chargesOnce]) await check(stage);
    await (isStorageDenied ? savesInMemory : savesForTheNextClient)(stage);
    await (isStorageDenied ? refusesToQueue : queuesForTheNextOutbox)(stage);
  });
}

async function retries({ realm, front, route }) {
  // WebKitGTK's own fetch misses an HTTP/2 reset in mid-body. That makes it a stall, which `timesOut` covers.
  const missesCuts = engineName === 'webkit' && front?.protocol === 'h2';
  route('/flaky', [OUTAGE, missesCuts ? OUTAGE : { json: 'a body that is cut short', cut: true }, { json: 'whole' }]);
  await realm.useClient({ defaults: QUICK });
  has(await realm.json('/flaky'), { data: 'whole', attempts: 3 });
}

async function timesOut({ server, realm, route }) {
  route('/slow', { hang: true });
  failsAs(await realm.json('/slow', { policy: { timeout: { total: 100 } } }), 'timeout');
  route('/stalled', { json: 'a body that stops halfway', stall: true });
  failsAs(await realm.fetch('/stalled', { policy: { timeout: { idle: 100 } } }), 'timeout');
  await hungUp(server, '/stalled');
}

async function breaksAndRecovers({ server, realm, route }) {
  const breaking = (coolDown) => ({
    policy: { retry: false, breaker: { failures: 2, coolDown, maxCoolDown: coolDown } },
  });
  route('/down', OUTAGE);
  await repeat(2, () => realm.json('/down', breaking(LONG)));
  failsAs(await realm.json('/down', breaking(LONG)), 'circuit-open');
  assertRequests(server, '/down', 2);

  // The probe takes a Web Lock, where there is one to take.
  route('/back', [OUTAGE, OUTAGE, { json: 'up' }]);
  await until(async () => (await realm.json('/back', breaking(20))).data);
  const changes = (await realm.events('breaker')).filter(({ dependency }) => dependency.endsWith('/back'));
  assert.deepEqual(
    changes.map(({ state }) => state),
    ['open', 'half-open', 'closed'],
  );
}

async function chargesOnce({ server, realm, route }) {
  route(PAYMENTS, [{ ...OUTAGE, commit: true }, {}]);
  const payment = { method: 'POST', json: 'direct', policy: { idempotencyKey: true } };
  const { idempotencyKey, ...answer } = await realm.json(PAYMENTS, payment);
  has(answer, { status: 201, attempts: 2 });
  assert.match(idempotencyKey, /^[0-9a-f-]{36}$/);
  assert.deepEqual(sentHeader(server, PAYMENTS, 'idempotency-key').filter(Boolean), [idempotencyKey, idempotencyKey]);
  assert.deepEqual(charged(server), ['direct']);
}

async function save({ realm, route }, stale) {
  route('/stats', [{ json: 'kept' }, OUTAGE]);
  await realm.run(() => api.close());
  await realm.useClient(saving(stale));
  await realm.json('/stats');
}

async function savesForTheNextClient(stage) {
  const { realm } = stage;
  await save(stage);
  await realm.stored('kept');
  await realm.run(() => api.close());
  await realm.useClient(saving());
  has(await withClockStopped(realm, () => realm.json('/stats')), { data: 'kept', source: 'cache' });
}

async function savesInMemory(stage) {
  for (const storage of ['indexeddb', 'localstorage']) {
    await save(stage, { storage });
    await stage.realm.event('storage', { reason: 'unavailable' });
    has(await stage.realm.json('/stats'), { data: 'kept', source: 'cache' });
  }
}

async function queuesForTheNextOutbox({ server, realm, route }) {
  route(PAYMENTS, OUTAGE);
  const first = await useOutbox(realm, { options: PATIENT });
  await first.add('queued');
  await first.event('postponed');
  await realm.run(() => outbox.close());
  route(PAYMENTS);
  const next = await useOutbox(realm, { options: PATIENT });
  await next.flush();
  await next.drained();
  assert.deepEqual(charged(server), ['direct', 'queued']);
}

async function refusesToQueue({ server, realm }) {
  const outbox = await useOutbox(realm);
  failsAs(await outbox.add('queued'), 'storage-unavailable');
  assert.deepEqual(charged(server), ['direct']);
}

for (const [protocol, name, limit] of [
  ['https', 'HTTP/1.1 over TLS', 5],
  ['h2', 'HTTP/2', 100],
]) {
  for (const guest of [undefined, 'worker']) {
    scenario(`on ${name} a ${guest ?? 'page'} has ${limit} in flight`, { front: { protocol } }, async (stage) => {
      const { server, tab, openGuest } = stage;
      const realm = guest ? await openGuest(tab, guest) : tab;
      const work = held();
      server.route('/work', work.step);
      await realm.useClient({ defaults: { timeout: false } });
      await realm.json('/api/ping');
      const { inFlight, queued } = await realm.run(async (count) => {
        // A worker has no navigation to learn the protocol from.
        await until(() => performance.getEntriesByName(`${origin}/api/ping`).length);
        globalThis.all = Promise.all(Array.from({ length: count }, (_, index) => api.json(`/work?${index}`)));
        const state = () => api.snapshot()[`${origin}/work`];
        await until(() => state()?.inFlight + state()?.queued === count);
        return state();
      }, limit + 3);
      assert.deepEqual({ inFlight, queued }, { inFlight: limit, queued: 3 });
      await arrived(server, '/work', limit);
      work.release();
      assert.equal(await realm.run(async () => (await all).length), limit + 3);
    });
  }
}

scenario("a service worker answers its pages' navigations and requests through the client", async (stage) => {
  const { server, tab, openTab, openGuest } = stage;
  const worker = await openGuest(tab, 'serviceWorker');
  await worker.useClient({
    defaults: { ...QUICK, breaker: false },
    endpoints: { '/page/app/home': { stale: { scope: 'public' } }, 'PUT /page/app/doc': { idempotencyKey: true } },
  });
  const home = { body: '<!doctype html><title>Our shop</title>', headers: { 'content-type': 'text/html' } };
  server.route('/page/app/old', { redirect: 'home' });
  server.route('/page/app/home', [OUTAGE, home, OUTAGE]);
  const app = await openTab();
  const visit = async (path) => {
    await app.goto(`${server.origin}/page/app/${path}`);
    return app.run(() => [location.pathname, document.title]);
  };
  assert.deepEqual(await visit('old'), ['/page/app/home', 'Our shop']);
  await worker.stored('Our shop');
  assert.deepEqual(await visit('home'), ['/page/app/home', 'Our shop']);
  await worker.event('degraded', { source: 'cache' });

  server.route('/page/app/doc', [OUTAGE, {}]);
  assert.equal(await app.run(async () => (await fetch('doc', { method: 'PUT', body: 'text' })).status), 200);
  assert.deepEqual(
    server.requests('/page/app/doc').map(({ body }) => `${body}`),
    ['text', 'text'],
  );
});
