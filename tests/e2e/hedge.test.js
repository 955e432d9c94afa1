import { assert, assertRequests, has, held, hungUp, scenario } from '../support/index.js';

/** Hedges are a share of the traffic, so a dependency first has to see some. */
async function warmUp(server, tab, hedge) {
  server.route('/search');
  await tab.useClient({ defaults: { retry: false, timeout: { total: '10s' } }, endpoints: { '/search': { hedge } } });
  await tab.run(async () => {
    for (let call = 0; call < 30; call += 1) await api.json('/search', { policy: { hedge: { after: '9s' } } });
  });
  server.reset();
}

for (const [delay, hedge] of [
  ['a fixed', { after: 50 }],
  ['a learned', true],
]) {
  scenario(`after ${delay} delay a hedge overtakes a hanging request, which is aborted`, async ({ server, tab }) => {
    await warmUp(server, tab, hedge);
    server.route('/search', [{ hang: true }, { json: 'second' }]);
    has(await tab.fetch('/search'), { text: '"second"', attempts: 2 });
    await hungUp(server, '/search');
    assert.equal((await tab.events('hedge')).length, 1);
  });
}

scenario('a hedge that fails does not win while the first request may succeed', async ({ server, tab }) => {
  await warmUp(server, tab, { after: 50 });
  const first = held({ json: 'first' });
  server.route('/search', [first.step, { status: 500 }]);
  const call = await tab.startJson('/search');
  await tab.event('attempt', { status: 500 });
  first.release();
  has(await call.result(), { data: 'first' });
});

scenario('a write is never hedged', async ({ server, tab }) => {
  await warmUp(server, tab, { after: 10 });
  server.route('/search', { delay: 150 });
  has(await tab.json('/search', { method: 'PUT' }), { attempts: 1 });
  assertRequests(server, '/search', 1);
});
