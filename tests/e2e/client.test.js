import {
  arrived,
  assert,
  assertRequests,
  chromiumOnly,
  failsAs,
  has,
  held,
  hungUp,
  QUICK,
  scenario,
  sentHeader,
  until,
} from '../support/index.js';

scenario('resilientFetch answers with no set-up', async ({ server, tab }) => {
  const result = await tab.run(() => settle(resilientFetch('/api/ping')));
  has(result, { status: 200, text: '{"pong":true}', source: 'network', stale: false, attempts: 1 });
  assert.equal(result.dependency, `${server.origin}/api/ping`);
  assert.ok(result.updatedAt >= server.requests()[0].time - 1000 && result.updatedAt <= Date.now());
});

scenario('methods work when detached from the client', async ({ tab }) => {
  const seen = await tab.run(async () => {
    const { json, on, configure, snapshot, breaker, invalidate, forget, close } = createClient();
    const types = [];
    on('call', (event) => types.push(event.type));
    configure({ baseUrl: '/api' });
    const { data } = await json('/ping');
    breaker('/ping').reset();
    await Promise.all([invalidate(), forget('ann')]);
    const calls = Object.values(snapshot()).map((dependency) => dependency.calls);
    close();
    return { data, types, calls };
  });
  assert.deepEqual(seen, { data: { pong: true }, types: ['call'], calls: [1] });
});

scenario('a ResilienceError is a TypeError that keeps its cause', async ({ server, tab }) => {
  server.route('/down', { reset: 'before' });
  const error = await tab.run(async () => {
    const error = await resilientFetch('/down', { policy: { retry: false } }).catch((error) => error);
    return { isTypeError: error instanceof TypeError, cause: error.cause.name, ...describeError(error) };
  });
  has(error, { isTypeError: true, name: 'ResilienceError', code: 'network', cause: 'TypeError', attempts: 1 });
});

scenario("an error's stack names the caller", chromiumOnly('stacks end at an await'), async ({ server, tab }) => {
  server.route('/missing', { status: 404 });
  const stack = await tab.run(() => {
    async function loadTheCart() {
      await resilientFetch.json('/missing');
    }
    return loadTheCart().catch((error) => error.stack);
  });
  assert.match(stack, /loadTheCart/);
});

scenario('arguments are taken at the call, so later changes do not reach the wire', async ({ server, tab }) => {
  server.route('/item', [{ status: 503 }, {}]);
  await tab.run(async () => {
    const url = new URL('/item', location);
    const init = { method: 'PUT', headers: { 'x-note': 'first' }, body: new TextEncoder().encode('first') };
    const call = resilientFetch(url, init);
    url.pathname = '/api/elsewhere';
    init.method = 'DELETE';
    init.headers['x-note'] = 'later';
    init.body.fill(0);
    await call;
  });
  const sent = server
    .requests()
    .map(({ method, path, headers, body }) => `${method} ${path} ${headers['x-note']} ${body}`);
  assert.deepEqual(sent, ['PUT /item first first', 'PUT /item first first']);
});

scenario('globalThis.fetch = client sends each call once, with its policies', async ({ server, tab }) => {
  server.route('/flaky', [{ status: 503 }, {}]);
  await tab.useClient({ defaults: QUICK });
  const results = await tab.run(async () => {
    globalThis.fetch = api;
    return [await settle(fetch('/flaky')), await settle(api.json('/flaky'))];
  });
  assert.deepEqual(
    results.map(({ attempts }) => attempts),
    [2, 1],
  );
  assertRequests(server, '/flaky', 3);
});

scenario('a wrapper around the installed client does not loop either', async ({ server, tab }) => {
  await tab.useClient();
  const result = await tab.run(() => {
    globalThis.fetch = (input, init) => api(input, init);
    return settle(fetch('/api/ping'));
  });
  has(result, { status: 200, attempts: 1 });
  assertRequests(server, '/api/ping', 1);
});

scenario('the fetch option carries every attempt', async ({ server, tab }) => {
  server.route('/flaky', [{ status: 503 }, {}]);
  await tab.useClient(() => ({ fetch: (input, init) => fetch(input, { ...init, headers: { 'x-via': 'mine' } }) }));
  has(await tab.json('/flaky'), { attempts: 2 });
  assert.deepEqual(sentHeader(server, '/flaky', 'x-via'), ['mine', 'mine']);
});

scenario('configure() applies to new calls, while calls in flight and breakers carry on', async ({ server, tab }) => {
  const slow = held();
  server.route('/slow', slow.step);
  await tab.useClient({ headers: { 'x-version': '1' } });
  const call = await tab.startJson('/slow');
  await arrived(server, '/slow');
  await tab.run(() => {
    api.breaker('/api/stats').isolate();
    api.configure({ headers: { 'x-version': '2' } });
  });
  slow.release();
  has(await call.result(), { status: 200 });
  await tab.json('/slow');
  assert.deepEqual(sentHeader(server, '/slow', 'x-version'), ['1', '2']);
  failsAs(await tab.json('/api/stats'), 'circuit-open');
});

scenario('close() aborts calls in flight, in a queue and in a backoff', async ({ server, tab }) => {
  server.route('/hang', { hang: true });
  server.route('/busy', { status: 500 });
  await tab.useClient({ defaults: { bulkhead: { limit: 1 }, retry: { baseDelay: '9s' } } });
  const calls = [await tab.startFetch('/hang'), await tab.startJson('/hang'), await tab.startJson('/busy')];
  await arrived(server, '/hang');
  await tab.event('retry');
  await tab.run(() => api.close());
  for (const call of calls) has(await call.result(), { rejected: { name: 'AbortError' } });
  await hungUp(server, '/hang');
  has(await tab.json('/api/ping'), { rejected: { name: 'AbortError' } });
  assertRequests(server, undefined, 2);
});

scenario('a closed client does not pretend to drop saved copies', async ({ tab }) => {
  await tab.useClient();
  const messages = await tab.run(() => {
    api.close();
    return Promise.all([api.forget('ann'), api.invalidate()].map((drop) => drop.catch((error) => error.message)));
  });
  for (const message of messages) assert.match(message, /the client is closed/);
});

scenario('close() lets go of its database and its locks', async ({ server, tab }) => {
  server.route('/news', { json: 'headline' });
  server.route('/me', { status: 401 });
  await tab.useClient(() => ({
    auth: { refresh: () => new Promise(() => {}) },
    defaults: { stale: { scope: 'public' } },
  }));
  await tab.json('/news');
  await tab.stored('headline');
  await tab.startJson('/me');
  await tab.run(async () => {
    await until(async () => (await navigator.locks.query()).held.length > 0);
    api.close();
    await new Promise((resolve) => {
      indexedDB.deleteDatabase('resilient-fetch:default').onsuccess = resolve;
    });
    await until(async () => (await navigator.locks.query()).held.length === 0);
  });
  assert.deepEqual(await tab.run(() => indexedDB.databases()), []);
});

scenario('the Response is real enough for the Cache API and streaming compilation', async ({ server, tab }) => {
  const emptyModule = Buffer.from('0061736d01000000', 'hex');
  server.route('/empty.wasm', { body: emptyModule, headers: { 'content-type': 'application/wasm' } });
  const seen = await tab.run(async () => {
    const cache = await caches.open('app');
    await cache.put('/kept', await resilientFetch('/api/ping'));
    const module = await WebAssembly.compileStreaming(resilientFetch('/empty.wasm'));
    return { kept: await (await cache.match('/kept')).json(), exports: WebAssembly.Module.exports(module) };
  });
  assert.deepEqual(seen, { kept: { pong: true }, exports: [] });
});

scenario('a keepalive call made as the page goes away is sent', async ({ server, tab }) => {
  server.route('/track');
  await tab.run(() =>
    addEventListener('pagehide', () => resilientFetch('/track', { method: 'POST', body: 'bye', keepalive: true })),
  );
  await tab.reload();
  await until(() => server.requests('/track')[0]?.body);
  assert.equal(`${server.requests('/track')[0].body}`, 'bye');
});

scenario('a relative URL follows the page as it is at each call', async ({ server, tab }) => {
  server.route('/shop/*');
  await tab.run(async () => {
    for (const page of ['/shop/a/', '/shop/b/']) {
      history.pushState(null, '', page);
      await resilientFetch.json('items');
    }
    document.head.append(Object.assign(document.createElement('base'), { href: '/shop/c/' }));
    await resilientFetch.json('items');
  });
  assert.deepEqual(
    server.requests().map(({ path }) => path),
    ['/shop/a/items', '/shop/b/items', '/shop/c/items'],
  );
});

scenario("a request leaves before its caller's next line, as under fetch", async ({ server, tab }) => {
  server.route('/sign-out');
  const results = await tab.run(async () => {
    let account = { id: 'ann', token: 'secret' };
    const client = createClient({ user: () => account?.id, auth: { token: () => account?.token } });
    await client('/api/ping');
    const controller = new AbortController();
    client('/api/ping', { signal: controller.signal }).catch(() => {});
    controller.abort();
    client.invalidate();
    const signingOut = settle(client('/sign-out', { method: 'POST' }));
    account = null;
    const signedOut = await signingOut;
    const url = URL.createObjectURL(new Blob(['file']));
    const reading = settle(client(url));
    URL.revokeObjectURL(url);
    return [signedOut, await reading];
  });
  has(results, [{ status: 200 }, { text: 'file' }]);
  assert.deepEqual(sentHeader(server, '/sign-out', 'authorization'), ['Bearer secret']);
});

scenario('revoked blob URLs are not retried, and do not get a good one refused', async ({ tab }) => {
  const [attempts, good] = await tab.run(async () => {
    const create = () => URL.createObjectURL(new Blob(['file']));
    const attempts = [];
    for (const url of Array.from({ length: 6 }, create)) {
      URL.revokeObjectURL(url);
      attempts.push(await resilientFetch(url).catch((error) => error.attempts));
    }
    return [attempts, await settle(resilientFetch(create()))];
  });
  assert.deepEqual(attempts, Array(6).fill(1));
  has(good, { text: 'file' });
});

scenario('the error for a bad argument quotes neither the URL nor a header', async ({ tab }) => {
  const errors = await tab.run(() => {
    const headers = { authorization: 'Bearer SECRET\nx' };
    const calls = [
      ['http://[?token=SECRET'],
      [`http://ann:SECRET@${location.host}/?token=SECRET`],
      ['/api/ping', { headers }],
      ['/api/ping', { headers, cache: 'no-store' }],
      ['/api/ping', { headers, method: 'POST', json: 1 }],
    ];
    return Promise.all(calls.map((call) => resilientFetch.json(...call).catch(String)));
  });
  for (const error of errors) assert.match(error, /^TypeError: resilient-fetch: (the URL|headers) (?!.*SECRET)/s);
});
