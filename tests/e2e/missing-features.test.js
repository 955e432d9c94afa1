import { arrived, assert, has, held, scenario, sleep } from '../support/index.js';
import { needsNewToken, useExpiredToken } from '../support/sign-in.js';

const REMOVALS = {
  BroadcastChannel: () => delete globalThis.BroadcastChannel,
  'Web Locks': () => delete Navigator.prototype.locks,
  'randomUUID and subtle': () => delete Crypto.prototype.randomUUID && delete Crypto.prototype.subtle,
};

for (const [feature, remove] of Object.entries(REMOVALS)) {
  scenario(`without ${feature}, refresh, keys, copies and the breaker still work`, async ({ server, tab }) => {
    assert.ok(await tab.run(remove));
    // The package may look for these as it loads, which this second copy does only now.
    await tab.run(async () => {
      Object.assign(globalThis, await load('/dist/index.js?again'));
    });
    const breaker = { failures: 1, coolDown: 50, maxCoolDown: 50 };
    await useExpiredToken(tab, {
      defaults: { retry: false, breaker, idempotencyKey: true, stale: { scope: 'public' } },
    });
    server.route('/token', { json: 'new' });
    server.route('/api/payments', needsNewToken);
    has(await tab.json('/api/payments', { method: 'POST' }), { status: 201 });
    assert.match(server.charges()[0].key, /^[0-9a-f-]{36}$/);

    const probe = held({ json: 'back' });
    server.route('/stats', [{ json: 'kept' }, { status: 503 }, probe.step]);
    await tab.json('/stats');
    has(await tab.json('/stats'), { data: 'kept', source: 'cache' });
    await sleep(70);
    const probing = await tab.startJson('/stats?probe');
    await arrived(server, '/stats', 3);
    has(await tab.json('/stats'), { data: 'kept', error: { code: 'circuit-open' } });
    probe.release();
    has(await probing.result(), { data: 'back' });
    await tab.breakerBecomes(`${server.origin}/stats`, 'closed');
    await tab.run(() => api.invalidate().then(api.close));
  });
}
