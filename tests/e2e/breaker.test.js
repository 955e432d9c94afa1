import { stopClock } from '../support/clock.js';
import {
  arrived,
  assert,
  assertRequests,
  failsAs,
  has,
  held,
  LONG,
  repeat,
  scenario,
  sleep,
  until,
} from '../support/index.js';

const tripsAtTwo = (coolDown) => ({
  defaults: { retry: false, timeout: { attempt: LONG }, breaker: { failures: 2, coolDown, maxCoolDown: coolDown } },
});
const states = async (tab) => (await tab.events('breaker')).map(({ state }) => state);

scenario('the very first call failing leaves the breaker closed', async ({ server, tab }) => {
  server.route('/stats', [{ status: 503, times: 3 }, {}]);
  await tab.useClient();
  has(await tab.fetch('/stats'), { status: 503, attempts: 3 });
  has(await tab.fetch('/stats'), { status: 200 });
  assert.deepEqual(await states(tab), []);
});

scenario('five failures in a row open the breaker of that route alone', async ({ server, tab }) => {
  server.route('/widget', { status: 500 });
  await tab.useClient({ defaults: { retry: false, breaker: { coolDown: '20s' } } });
  await repeat(5, () => tab.fetch('/widget'));
  const refused = await tab.fetch('/widget', { method: 'POST' });
  failsAs(refused, 'circuit-open', { outcome: 'not-sent', attempts: 0, dependency: `${server.origin}/widget` });
  assert.ok(refused.rejected.retryAfter > 0);
  assert.match(refused.rejected.message, /breaker/);
  assertRequests(server, '/widget', 5);
  has(await tab.fetch('/api/ping'), { status: 200 });
});

scenario('4xx answers never open the breaker', async ({ server, tab }) => {
  server.route(
    '/stats',
    [400, 404, 408, 408, 429, 429, 200].map((status) => ({ status })),
  );
  await tab.useClient(tripsAtTwo(LONG));
  has((await repeat(7, () => tab.fetch('/stats'))).at(-1), { status: 200 });
});

scenario('a high failure rate opens the breaker with no long run', async ({ server, tab }) => {
  server.route(
    '/stats',
    [500, 200, 500, 500, 200, 500].map((status) => ({ status })),
  );
  const breaker = { failures: 50, failureRate: 0.6, minCalls: 6, coolDown: '20s' };
  await tab.useClient({ defaults: { retry: false, breaker } });
  failsAs((await repeat(7, () => tab.fetch('/stats'))).at(-1), 'circuit-open');
  assertRequests(server, '/stats', 6);
});

scenario('a breaker that opens during a call ends its retries with the last real answer', async ({ server, tab }) => {
  server.route('/stats', { status: 502 });
  await tab.useClient(tripsAtTwo(LONG));
  has(await tab.fetch('/stats', { policy: { retry: { attempts: 5, baseDelay: 1 } } }), { status: 502, attempts: 2 });
});

scenario('twenty callers at half-open send one probe, and its success closes the breaker', async ({ server, tab }) => {
  const probe = held();
  server.route('/stats', [{ status: 503, times: 2 }, probe.step, {}]);
  await tab.useClient(tripsAtTwo(100));
  await repeat(2, () => tab.fetch('/stats'));
  await sleep(120);
  await tab.run(async () => {
    for (let index = 0; index < 20; index += 1) startCall('json', `/stats?${index}`);
    await until(() => calls.filter(({ pending }) => pending).length === 1);
  });
  await arrived(server, '/stats', 3);
  probe.release();
  const endings = await tab.run(() => Promise.all(calls.map(({ result }) => result)));
  assert.deepEqual(endings.map(({ status, rejected }) => status ?? rejected.code).sort(), [
    200,
    ...Array(19).fill('circuit-open'),
  ]);
  assertRequests(server, '/stats', 3);
  assert.deepEqual(await states(tab), ['open', 'half-open', 'closed']);
});

scenario('the turn is freed however a probe ends', async ({ server, tab }) => {
  async function probe(step, init) {
    server.reset();
    server.route('/stats', step);
    return until(async () => {
      const call = await tab.startFetch('/stats', init);
      await until(async () => server.requests('/stats').length > 0 || !(await call.isPending()));
      return server.requests('/stats').length > 0 && call;
    });
  }
  server.route('/stats', { status: 503 });
  await tab.useClient(tripsAtTwo(50));
  await repeat(2, () => tab.fetch('/stats'));

  has(await (await probe({ status: 503 })).result(), { status: 503 });
  failsAs(await (await probe({ hang: true }, { policy: { timeout: { total: 400 } } })).result(), 'timeout');
  await (await probe({ hang: true })).abort();
  has(await (await probe({})).result(), { status: 200 });
  assert.equal((await states(tab)).at(-1), 'closed');
});

scenario('a probe that hangs lapses after 5 s, and its late success still closes the breaker', async (stage) => {
  const { server, tab } = stage;
  const late = held();
  server.route('/stats', [{ status: 503, times: 2 }, late.step, { status: 503 }]);
  const passTime = await stopClock(tab);
  await tab.useClient({ defaults: { retry: false, breaker: { failures: 2, coolDown: 100, maxCoolDown: 100 } } });
  await repeat(2, () => tab.fetch('/stats'));
  await passTime(200);
  const hanging = await tab.startFetch('/stats');
  await arrived(server, '/stats', 3);
  await passTime(4999);
  assert.deepEqual(await states(tab), ['open', 'half-open']);
  await passTime(1);
  assert.deepEqual(await states(tab), ['open', 'half-open', 'open']);

  await passTime(200);
  await until(async () => (await tab.fetch('/stats')).status === 503);
  late.release();
  has(await hanging.result(), { status: 200, attempts: 1 });
  assert.deepEqual((await states(tab)).slice(-3), ['half-open', 'open', 'closed']);
});

scenario('a probe is not held up behind an identical request that hangs', async ({ server, tab }) => {
  server.route('/stats', [{ hang: true }, { status: 503, times: 2 }, {}]);
  await tab.useClient(tripsAtTwo(50));
  await tab.startFetch('/stats');
  await arrived(server, '/stats');
  await repeat(2, () => tab.fetch('/stats?other'));
  await sleep(70);
  has(await tab.fetch('/stats', { policy: { timeout: { total: '10s' } } }), { status: 200 });
});

scenario('isolate() holds a breaker open past its cool-down, until reset()', async ({ server, tab }) => {
  server.route('/stats/*');
  await tab.useClient({ ...tripsAtTwo(10), endpoints: { '/stats/:repo': {} } });
  await tab.run(() => api.breaker('/stats/:repo').isolate());
  await sleep(50);
  failsAs(await tab.fetch('/stats/acme'), 'circuit-open');
  await tab.run((name) => api.breaker(name).reset(), `${server.origin}/stats/:repo`);
  has(await tab.fetch('/stats/acme'), { status: 200 });
  assert.deepEqual(await states(tab), ['open', 'closed']);
});

scenario("a dead host opens the origin's breaker, and any route may probe it", async ({ server, tab }) => {
  server.route('/v/*', { status: 502 }, { cors: true });
  await tab.useClient({ defaults: { retry: false } });
  const refused = await tab.run(async () => {
    for (const route of 'ghijk') await api(`/v/${route}`);
    return settle(api('/v/untried'));
  });
  failsAs(refused, 'circuit-open');
  has(await tab.fetch(`${server.otherOrigin}/v/untried`), { status: 502 });
  server.route('/v/*');
  await until(async () => (await tab.fetch('/v/another')).status === 200);
  has(await tab.fetch('/v/untried'), { status: 200 });
});

scenario('opening warns on the console once, and only when nobody listens', async ({ server, tab }) => {
  server.route('/stats', { status: 503 });
  const warningsAfterOutage = (config, listens) =>
    tab.run(
      async (config, listens) => {
        const client = createClient(config);
        if (listens) client.on('breaker', () => {});
        for (let call = 0; call < 5; call += 1) await settle(client('/stats'));
        return warnings.splice(0);
      },
      config,
      listens,
    );
  assert.deepEqual(await warningsAfterOutage({ ...tripsAtTwo(LONG), name: 'heard' }, true), []);
  const warnings = await warningsAfterOutage({ ...tripsAtTwo(LONG), name: 'unheard' }, false);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /\/stats/);
});
