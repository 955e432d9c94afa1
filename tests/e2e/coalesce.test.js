import { arrived, assert, assertRequests, failsAs, has, held, repeat, scenario } from '../support/index.js';

const config = { defaults: { coalesce: true } };

scenario('identical reads share one request, and each caller has its own answer', async ({ server, tab }) => {
  server.route('/list', [{ status: 503 }, { json: [1] }]);
  await tab.useClient(config);
  const seen = await tab.run(async () => {
    const [first, second] = await Promise.all([api.json('/list'), api.json('/list')]);
    first.data.push('changed by the first caller');
    const responses = await Promise.all([api('/list'), api('/list'), api('/list')]);
    return {
      data: second.data,
      plain: await Promise.all(responses.map(async (each) => `${each.url} ${await each.text()}`)),
    };
  });
  assert.deepEqual(seen, { data: [1], plain: Array(3).fill(`${server.origin}/list [1]`) });
  assertRequests(server, '/list', 3);
});

for (const kind of ['startFetch', 'startJson']) {
  scenario(`when the first of two callers aborts, the other gets the whole body (${kind})`, async ({ server, tab }) => {
    const answer = held({ json: 'the whole body', trickle: 2 });
    server.route('/list', answer.step);
    await tab.useClient(config);
    const [leaver, stayer] = await repeat(2, () => tab[kind]('/list'));
    await arrived(server, '/list');
    await leaver.abort('gone');
    assert.deepEqual(await leaver.result(), { rejected: 'gone' });
    answer.release();
    const { text, data = JSON.parse(text) } = await stayer.result();
    assert.equal(data, 'the whole body');
    assertRequests(server, '/list', 1);
  });
}

scenario("an abort in mid-body ends only that caller's body", async ({ server, tab }) => {
  const body = 'x'.repeat(40);
  server.route('/list', { body, trickle: 10 });
  await tab.useClient(config);
  const endings = await tab.run(async () => {
    const controller = new AbortController();
    const responses = await Promise.all([api('/list', { signal: controller.signal }), api('/list')]);
    const reads = responses.map((response) => response.text().catch(describeError));
    controller.abort('gone');
    return Promise.all(reads);
  });
  assert.deepEqual(endings, ['gone', body]);
  assertRequests(server, '/list', 1);
});

scenario('each caller keeps its own deadline', async ({ server, tab }) => {
  const answer = held();
  server.route('/list', answer.step);
  await tab.useClient(config);
  await tab.run(() => {
    startCall('json', '/list', { policy: { timeout: { total: 200 } } });
    startCall('json', '/list');
  });
  failsAs(await tab.run(() => calls[0].result), 'timeout');
  answer.release();
  has(await tab.run(() => calls[1].result), { status: 200 });
  assertRequests(server, '/list', 1);
});

scenario('calls that differ in anything, and writes, are not shared', async ({ server, tab }) => {
  server.route('/list');
  await tab.useClient(config);
  const query = (body) => ({ method: 'POST', body, policy: { read: true } });
  const write = { method: 'PUT', body: 'same' };
  const inits = [
    {},
    { method: 'HEAD' },
    { headers: { accept: 'text/csv' } },
    { credentials: 'omit' },
    query('a'),
    query('b'),
    write,
    write,
  ];
  await tab.run((inits) => Promise.all(inits.map((init) => settle(api('/list', init)))), inits);
  assertRequests(server, '/list', inits.length);
});

scenario('a read that starts after a write does not join one from before it', async ({ server, tab }) => {
  const before = held({ json: 'before' });
  server.route('GET /list', [before.step, { json: 'after' }]);
  server.route('POST /list');
  await tab.useClient(config);
  const early = await tab.startJson('/list', { cache: 'no-store' });
  await arrived(server, '/list');
  await tab.json('/list', { method: 'POST' });
  const late = await tab.startJson('/list', { cache: 'no-store' });
  before.release();
  has(await early.result(), { data: 'before' });
  has(await late.result(), { data: 'after' });
});
