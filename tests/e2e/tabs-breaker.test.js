import { withClockStopped } from '../support/clock.js';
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

const config = (coolDown, failures = 2) => ({
  // A probe lapses only after these tests have given up waiting.
  defaults: { retry: false, timeout: false, breaker: { failures, coolDown, maxCoolDown: coolDown } },
});

/** Gives each realm a client that has already called /stats with success, then takes the route down. */
async function join(server, realms, clientConfig) {
  server.route('/stats');
  for (const realm of realms) {
    await realm.useClient(clientConfig);
    await realm.json('/stats');
  }
  server.reset();
  server.route('/stats', { status: 503 });
  return `${server.origin}/stats`;
}

const trip = (realm) => repeat(2, () => realm.fetch('/stats'));
const recovers = (realm) => until(async () => (await realm.fetch('/stats')).status === 200);

scenario(
  'a breaker that opens in one tab opens in the others, and reset() closes it in all',
  async ({ server, tab, openTab }) => {
    const other = await openTab();
    const name = await join(server, [tab, other], config(LONG));
    await trip(tab);
    await other.event('breaker', { state: 'open' });
    failsAs(await other.fetch('/stats'), 'circuit-open');
    assertRequests(server, '/stats', 2);
    await other.run(() => api.breaker('/stats').reset());
    await tab.breakerBecomes(name, 'closed');
  },
);

scenario('tabs pool their failures', async ({ server, tab, openTab }) => {
  const tabs = [tab, await openTab()];
  const name = await join(server, tabs, config(LONG, 4));
  for (const each of tabs) {
    await each.run(() => {
      globalThis.tallies = 0;
      // Channels hear a message in the order that they were made, so the client hears it before this one.
      new BroadcastChannel('resilient-fetch:default').onmessage = ({ data }) => {
        if (data.type === 'tally') tallies += 1;
      };
    });
  }
  for (const [earlier, each] of [...tabs, ...tabs].entries()) {
    await each.run((earlier) => until(() => tallies === earlier), earlier);
    await each.fetch('/stats');
  }
  for (const each of tabs) await each.breakerBecomes(name, 'open');
});

scenario(
  'a new or reloaded tab knows the state before its first call; another name does not',
  async ({ server, tab, openTab }) => {
    await join(server, [tab], config(LONG));
    await trip(tab);
    await tab.reload();
    for (const each of [tab, await openTab()]) {
      await each.useClient(config(LONG));
      failsAs(await each.fetch('/stats'), 'circuit-open');
    }
    await tab.useClient({ ...config(LONG), name: 'another' });
    has(await tab.fetch('/stats'), { status: 503 });
  },
);

/** Trips the breaker in `tab`, and has it send a probe that the server answers with `step`. */
async function probeFrom({ server, tab, openTab }, step) {
  const other = await openTab();
  const name = await join(server, [tab, other], config(100));
  await trip(tab);
  await other.event('breaker', { state: 'open' });
  server.route('/stats', [step, {}]);
  await sleep(120);
  await tab.startFetch('/stats');
  await arrived(server, '/stats', 3);
  for (const result of await repeat(5, () => other.fetch('/stats'))) failsAs(result, 'circuit-open');
  return { other, name };
}

scenario('one probe serves all tabs, and its success closes the breaker in each', async (stage) => {
  const probe = held();
  const { other, name } = await probeFrom(stage, probe.step);
  probe.release();
  await other.breakerBecomes(name, 'closed');
  assertRequests(stage.server, '/stats', 3);
});

scenario('a tab that closes while it holds the probe frees the turn', async (stage) => {
  const { other, name } = await probeFrom(stage, { hang: true });
  await stage.tab.close();
  await recovers(other);
  await other.breakerBecomes(name, 'closed');
});

scenario('a tab that navigates away while it holds the probe frees the turn', async (stage) => {
  const { other, name } = await probeFrom(stage, { hang: true });
  await stage.tab.goto(`${stage.server.otherOrigin}/page/`);
  await recovers(other);
  await other.breakerBecomes(name, 'closed');
});

scenario('a worker and its page share a breaker', async ({ server, tab, openWorker }) => {
  const worker = await openWorker(tab);
  const name = await join(server, [tab, worker], config(100));
  await trip(worker);
  await tab.event('breaker', { state: 'open' });
  server.route('/stats');
  await recovers(tab);
  await worker.breakerBecomes(name, 'closed');
});

scenario('a worker that starts during an outage learns the state', async ({ server, tab, openWorker }) => {
  await join(server, [tab], config(LONG));
  await trip(tab);
  const worker = await openWorker(tab);
  await worker.useClient({ defaults: { retry: false, breaker: { failures: 10_000, minCalls: 10_000 } } });
  const refusal = await until(async () => (await worker.fetch('/stats')).rejected);
  has(refusal, { code: 'circuit-open' });
});

scenario(
  'a page stays in the back/forward cache while others talk, and then rejoins',
  async ({ server, tab, openTab }) => {
    const other = await openTab();
    const withCopies = { defaults: { ...config(LONG).defaults, stale: { scope: 'public', after: LONG } } };
    const name = `${server.origin}/stats`;
    async function isKept() {
      await join(server, [tab, other], withCopies);
      await tab.stored('"ok"');
      await tab.goto(`${server.otherOrigin}/page/`);
      await trip(other);
      await tab.back();
      if (await tab.run(() => typeof api === 'function')) return true;
      await other.run(() => {
        api.breaker('/stats').reset();
        api.close();
      });
      return false;
    }
    // A busy Firefox now and then takes a finished request for a running one, and keeps not even a blank page.
    // What a client did to be thrown out, it would do every time.
    assert.ok((await isKept()) || (await isKept()) || (await isKept()), 'the page was loaded anew');
    await tab.breakerBecomes(name, 'open');
    has(await withClockStopped(tab, () => tab.fetch('/stats')), { source: 'cache', error: { code: 'circuit-open' } });
    await other.run(() => api.breaker('/stats').reset());
    await tab.breakerBecomes(name, 'closed');
  },
);

scenario('an outage learned at start-up does not warn a page that goes on to listen', async ({ server, tab }) => {
  await join(server, [tab], config(LONG));
  await trip(tab);
  await tab.reload();
  await tab.useClient(config(LONG));
  failsAs(await tab.fetch('/stats'), 'circuit-open');
  const warned = await tab.run(() => warnings);
  const heard = (await tab.events('breaker')).map(({ state }) => state);
  assert.deepEqual({ warned, heard }, { warned: [], heard: ['open'] });
});
