import { stopClock } from '../support/clock.js';
import { assert, assertRequests, failsAs, has, LONG, scenario, sleep } from '../support/index.js';
import { answerOnce, saving } from '../support/saved-copies.js';
import { signIn, useAccount } from '../support/sign-in.js';
import { holdChunk } from './core-files.js';

scenario('calls made while the core loads are sent with their arguments as they were', async (stage) => {
  const { server, tab } = stage;
  const release = await holdChunk(stage);
  server.route('/page/*');
  await tab.run(() => {
    const config = { headers: { 'x-app': 'first' } };
    useClient(config);
    const [bytes, query, form] = [new TextEncoder().encode('first'), new URLSearchParams('first=1'), new FormData()];
    form.set('name', 'first');
    const [headers, json, url] = [new Headers({ 'x-call': 'first' }), ['first'], new URL('url', location)];
    const init = { method: 'POST', headers, body: bytes };
    const request = new Request('request', init);
    globalThis.answers = Promise.all([
      api('bytes', init),
      api(request),
      api('inherited', Object.create(init)),
      api(url, { ...init, body: query }),
      api('form', { ...init, body: form }),
      api.json('json', { method: 'POST', headers, json }),
    ]);
    for (const each of [headers, request.headers]) each.set('x-call', 'later');
    config.headers['x-app'] = init.method = json[0] = url.pathname = 'later';
    bytes.fill(0);
    query.delete('first');
    form.set('name', 'later');
    history.pushState(null, '', '/elsewhere/');
  });
  release();
  await tab.run(() => answers.then(() => {}));
  for (const name of ['bytes', 'request', 'inherited', 'url', 'form', 'json']) {
    const [sent] = server.requests(`/page/${name}`);
    has(sent, { method: 'POST', headers: { 'x-app': 'first', 'x-call': 'first' } });
    assert.match(String(sent.body), /first/);
  }
});

scenario('a call that waited belongs to the user who made it', async (stage) => {
  const { server, tab } = stage;
  const config = saving({ scope: 'user', freshFor: LONG });
  await useAccount(tab, 'bob', config);
  await answerOnce(stage, '/inbox', { json: 'for bob' });
  await tab.stored('for bob');
  await tab.reload();
  await stopClock(tab);

  const release = await holdChunk(stage);
  await useAccount(tab, 'ann', config);
  const calls = [await tab.startJson('/inbox'), await tab.startJson('/api/payments', { method: 'POST' })];
  await signIn(tab, 'bob');
  const bobs = await tab.startJson('/inbox');
  release();
  for (const call of calls) failsAs(await call.result(), 'user-changed', { outcome: 'not-sent' });
  has(await bobs.result(), { data: 'for bob' });
  assertRequests(server, '/api/payments', 0);
});

scenario('a waiting call can be aborted, or ended by close(), and is then never sent', async (stage) => {
  const { server, tab } = stage;
  const release = await holdChunk(stage);
  await tab.useClient();
  const [aborted, closed] = [await tab.startFetch('/api/stats'), await tab.startFetch('/api/stats')];
  await aborted.abort('enough');
  assert.deepEqual(await aborted.result(), { rejected: 'enough' });
  await tab.run(() => api.close());
  for (const result of [await closed.result(), await tab.fetch('/api/stats')]) {
    has(result, { rejected: { name: 'AbortError' } });
  }
  release();
  await tab.useClient();
  has(await tab.json('/api/ping'), { status: 200 });
  assertRequests(server, '/api/stats', 0);
});

scenario('a call waits no longer than the total of its policy, its rule or the defaults', async (stage) => {
  const { tab } = stage;
  const release = await holdChunk(stage);
  const total = (total) => ({ timeout: { total } });
  await tab.useClient({
    defaults: total('0.03 s'),
    endpoints: { 'get /items/:id/': total(20), 'POST|PUT /items/*': total('10ms'), '/api/*': { timeout: false } },
  });
  const patient = await tab.startJson('/api/ping');
  const limits = [
    ['/items/7?full', {}, 20],
    ['/items/7', { method: 'PUT' }, 10],
    ['/other', {}, 30],
    ['/api/ping', { policy: total(40) }, 40],
  ];
  for (const [path, init, limit] of limits) {
    const result = await tab.json(path, init);
    failsAs(result, 'timeout', { outcome: 'not-sent', attempts: 0 });
    assert.match(result.rejected.message, new RegExp(`still loading after ${limit} ms \\(timeout.total\\)`));
  }
  release();
  has(await patient.result(), { data: { pong: true } });
});

scenario("the wait counts as part of a call's time", async (stage) => {
  const release = await holdChunk(stage);
  await stage.tab.useClient();
  const call = await stage.tab.startJson('/api/ping');
  await sleep(1000);
  release();
  await call.result();
  const { duration } = await stage.tab.event('call');
  assert.ok(duration >= 990, `${duration} ms`);
});

scenario('what is asked of a client while its core loads is done in order', async (stage) => {
  const { server, tab } = stage;
  const release = await holdChunk(stage);
  const snapshot = await tab.run(() => {
    useClient({ headers: { 'x-config': 'first' } });
    globalThis.heard = [];
    api.on('call', () => heard.push('unsubscribed'))();
    api.on('call', () => heard.push('subscribed'));
    api.breaker('/api/stats').isolate();
    startCall('json', '/api/ping?first');
    api.configure({ headers: { 'x-config': 'second' } });
    startCall('json', '/api/ping?second');
    startCall('json', '/api/stats');
    globalThis.dropping = Promise.all([api.invalidate(), api.forget('ann')]);
    return api.snapshot();
  });
  assert.deepEqual(snapshot, {});
  release();
  const results = await tab.run(() => dropping.then(() => Promise.all(calls.map(({ result }) => result))));
  failsAs(results[2], 'circuit-open');
  const sent = server.requests('/api/ping').map(({ search, headers }) => `${search} ${headers['x-config']}`);
  assert.deepEqual(sent.sort(), ['?first first', '?second second']);
  assert.deepEqual(await tab.run(() => heard), Array(3).fill('subscribed'));
});

scenario('a wrong configuration rejects calls with its usual message, until it is put right', async (stage) => {
  const { tab } = stage;
  const wrong = { defaults: { retry: { attempts: 'many' } } };
  const message = await tab.run((wrong) => Promise.try(createClient, wrong).catch((error) => error.message), wrong);
  assert.match(message, /defaults\.retry\.attempts/);
  for (const [first, ...later] of [[wrong], [{}, wrong]]) {
    await tab.reload();
    const release = await holdChunk(stage);
    await tab.useClient(first);
    await tab.run((later) => later.map(api.configure), later);
    const waiting = await tab.startJson('/api/ping');
    release();
    for (const result of [await waiting.result(), await tab.json('/api/ping')]) has(result, { rejected: { message } });
    await tab.run(() => api.configure({}));
    has(await tab.json('/api/ping'), { status: 200 });
  }
});
