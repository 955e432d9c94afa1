import assert from 'node:assert/strict';
import { once } from 'node:events';
import { get } from 'node:http';
import { test } from 'node:test';
import { startServer } from '../../www/server/index.js';
import { arrived, held, repeat, sleep } from '../support/index.js';

async function start(context) {
  const server = await startServer();
  context.after(server.close);
  const status = async (path, init) => (await fetch(server.origin + path, init)).status;
  return { server, status };
}

test('the fault server charges once per key, and refuses a running or reused one', async (context) => {
  const { server, status } = await start(context);
  const pay = (body) => status('/api/payments', { method: 'POST', headers: { 'idempotency-key': 'a' }, body });
  const first = held();
  server.route('/api/payments', [first.step, {}]);
  const running = pay('5');
  await arrived(server, '/api/payments');
  assert.deepEqual([await pay('5'), await pay('6')], [409, 422]);
  first.release();
  assert.deepEqual([await running, await pay('5')], [201, 201]);
  assert.deepEqual(server.charges(), [{ key: 'a', body: '5' }]);
});

test('the fault server repeats its chances for the same seed', async (context) => {
  const { server, status } = await start(context);
  function draw(seed) {
    server.route('/flaky', { chance: 0.5, status: 500 }, { seed });
    return repeat(20, () => status('/flaky'));
  }
  assert.deepEqual(await draw(1), await draw(1));
  assert.notDeepEqual(await draw(1), await draw(2));
});

test('the fault server applies a step only within its time window', async (context) => {
  const { server, status } = await start(context);
  server.route('/outage', [
    { until: 10, status: 500 },
    { from: 600_000, status: 502 },
    { from: 10, status: 503 },
  ]);
  await sleep(20);
  assert.equal(await status('/outage'), 503);
});

test('the fault server names a misspelt step', async (context) => {
  const { server } = await start(context);
  assert.throws(() => server.route('/a', { staus: 500 }), /"staus".*status/);
});

test('the fault server serves nothing outside its folders, or to another host name', async (context) => {
  const { server } = await start(context);
  async function rawStatus(options) {
    const [response] = await once(get(server.origin, options), 'response');
    return response.resume().statusCode;
  }
  assert.equal(await rawStatus({ path: '/' }), 200);
  for (const path of ['/../package.json', '/%2e%2e/package.json', '/..%2fpackage.json', '/dist../package.json']) {
    assert.equal(await rawStatus({ path }), 404, path);
  }
  assert.equal(await rawStatus({ headers: { host: 'shop.example' } }), 421);
});
