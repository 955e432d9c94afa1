import { assert, chromiumOnly, failsAs, has, LONG, repeat, scenario, until } from '../support/index.js';
import { setOffline } from '../support/offline.js';
import { answerOnce } from '../support/saved-copies.js';

const options = chromiumOnly('WebDriver cannot take a page offline');

scenario('navigator.onLine being false does not block a request', async ({ tab }) => {
  await tab.run(() => {
    Object.defineProperty(Navigator.prototype, 'onLine', { get: () => false });
  });
  await tab.useClient();
  has(await tab.json('/api/ping'), { source: 'network' });
});

scenario('offline, the first failed attempt goes to the saved copy, and opens no breaker', options, async (stage) => {
  const { tab } = stage;
  await tab.useClient({ defaults: { stale: { scope: 'public' }, breaker: { failures: 2 } } });
  await answerOnce(stage, '/stats');
  await setOffline(tab, true);
  for (const result of await repeat(6, () => tab.json('/stats'))) {
    has(result, { data: 'kept', attempts: 1, error: { code: 'network' } });
  }
  assert.deepEqual(await tab.events('breaker'), []);
});

scenario('coming online ends a backoff early', options, async ({ tab }) => {
  await tab.useClient({ defaults: { retry: { baseDelay: '2m', maxDelay: '2m' }, timeout: { total: LONG } } });
  await setOffline(tab, true);
  const call = await tab.startJson('/api/ping');
  await tab.event('retry');
  await setOffline(tab, false);
  has(await call.result(), { status: 200, attempts: 2 });
});

scenario(
  'coming online ends a cool-down, but not a pause that the server asked for',
  options,
  async ({ server, tab }) => {
    server.route('/stats', [{ status: 500 }, {}]);
    server.route('/busy', { status: 429, headers: { 'retry-after': '50' } });
    await tab.useClient({ defaults: { retry: false, breaker: { failures: 1, coolDown: LONG, maxCoolDown: LONG } } });
    await tab.fetch('/stats');
    await tab.fetch('/busy');
    failsAs(await tab.fetch('/stats'), 'circuit-open');
    await setOffline(tab, true);
    await setOffline(tab, false);
    await until(async () => (await tab.fetch('/stats')).status === 200);
    failsAs(await tab.fetch('/busy', { policy: { timeout: { total: '1s' } } }), 'rate-limited');
  },
);
