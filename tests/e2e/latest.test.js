import { arrived, assert, has, hungUp, scenario } from '../support/index.js';

scenario('a newer call to the endpoint aborts the older one, which takes no fallback', async ({ server, tab }) => {
  server.route('/search', [{ hang: true }, { json: 'results' }]);
  await tab.useClient({ endpoints: { 'GET /search': { latest: true, fallback: { json: 'spare' } } } });
  const older = await tab.startJson('/search?q=a');
  await arrived(server, '/search');
  has(await tab.json('/search?q=ab'), { data: 'results' });
  has(await older.result(), { rejected: { name: 'AbortError' } });
  await hungUp(server, '/search');
});

const endings = (tab, inputs, init = {}) =>
  tab.run(
    (inputs, init) =>
      Promise.all(
        inputs.map((input) =>
          api(input, init).then(
            ({ status }) => status,
            ({ name }) => name,
          ),
        ),
      ),
    inputs,
    init,
  );

scenario('calls to other endpoints are left alone', async ({ tab }) => {
  await tab.useClient({ defaults: { latest: true } });
  assert.deepEqual(await endings(tab, ['/api/ping', '/api/stats']), [200, 200]);
});

scenario('latest reaches a write only from a rule that names its method', async ({ server, tab }) => {
  server.route('/draft');
  await tab.useClient({ endpoints: { '/draft': { latest: true }, 'PUT /draft': { latest: true } } });
  assert.deepEqual(await endings(tab, ['/draft', '/draft'], { method: 'POST' }), [200, 200]);
  assert.deepEqual(await endings(tab, ['/draft', '/draft'], { method: 'PUT' }), ['AbortError', 200]);
});
