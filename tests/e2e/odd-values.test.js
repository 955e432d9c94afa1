// What frameworks and test doubles make of the platform's objects must never crash the core.
import { assert, has, QUICK, scenario, sentHeader } from '../support/index.js';
import { PAYMENTS, useOutbox } from '../support/outbox.js';

scenario('a proxied or detached body is sent as by fetch, or gives a TypeError', async ({ server, tab }) => {
  server.route('/in', { status: 200 });
  const results = await tab.run(async () => {
    const buffer = new ArrayBuffer(4);
    const detached = new DataView(buffer);
    buffer.transfer();
    const wrapped = [new Blob(['a']), new File(['a'], 'a'), new FormData(), new Map(), new URLSearchParams('a=1')];
    const bodies = [...wrapped.map((body) => new Proxy(body, {})), detached, { getAll() {}, length: 1 }];
    const client = createClient({});
    const send = (send, body) =>
      send('/in', { method: 'POST', body }).then(
        ({ status }) => status,
        ({ name }) => name,
      );
    return Promise.all(bodies.map(async (body) => [await send(client, body), await send(fetch, body)]));
  });
  for (const [ours, native] of results) assert.ok([native, 'TypeError'].includes(ours), JSON.stringify(results));
  assert.deepEqual(results[0], [200, 200]);
});

scenario('a proxy or a poor imitation of a Response fails its own call alone', async ({ tab }) => {
  const codes = await tab.run(async () => {
    const proxy = () => new Proxy(Response.json(1), {});
    const like = (body) => () => ({ status: 200, headers: new Map([['content-length', 1]]), clone() {}, body });
    const sources = [proxy, () => Object.create(Response.json(1)), like('text'), like({ getReader: () => ({}) })];
    const configs = [
      ...sources.map((fetch) => ({ fetch, defaults: { retry: false } })),
      {
        fetch: () => Promise.reject(new TypeError('down')),
        defaults: { retry: false, fallback: [proxy, { json: 'next' }] },
      },
      { fetch: () => Response.json('fine') },
    ];
    const codes = [];
    for (const config of configs)
      codes.push(
        await createClient(config)
          .json('/a')
          .then(
            ({ data }) => data,
            ({ code }) => code,
          ),
      );
    return codes;
  });
  assert.deepEqual(codes, ['network', 'network', 'network', 'network', 'next', 'fine']);
});

scenario('an imitation of a Request does not take the token to another origin', async ({ server, tab }) => {
  server.route('/in', {}, { cors: true });
  await tab.useClient(() => ({ auth: { token: () => 'secret' } }));
  await tab.run((other) => settle(api({ url: `${origin}/in`, toString: () => `${other}/in` })), server.otherOrigin);
  const sent = server.requests('/in').map(({ origin, headers }) => [origin, headers.authorization]);
  assert.deepEqual(sent, [[server.otherOrigin, undefined]]);
});

scenario('a header that the caller changes after the call is sent as it was', async ({ server, tab }) => {
  server.route('/in', [{ status: 503 }, {}]);
  await tab.useClient({ defaults: QUICK });
  await tab.run(() => {
    const tags = ['a'];
    const call = api('/in', { headers: { 'x-tags': tags } });
    tags.push('b');
    return settle(call);
  });
  assert.deepEqual(sentHeader(server, '/in', 'x-tags'), ['a', 'a']);
});

scenario('a signal from a polyfill that gives no reason ends the call with an AbortError', async ({ tab }) => {
  await tab.useClient();
  const abort = () => settle(api('/api/ping', { signal: Object.assign(new EventTarget(), { aborted: true }) }));
  has(await tab.run(abort), { rejected: { name: 'AbortError' } });
});

scenario('the outbox keeps headers that are given as an iterator', async ({ server, tab }) => {
  server.route('/in');
  await useOutbox(tab);
  await tab.run(async () => {
    const headers = new Headers({ 'content-type': 'text/csv', 'idempotency-key': 'own' }).entries();
    await (await outbox.add('/in', { method: 'POST', body: 'a,b', headers })).delivered;
  });
  has(server.requests('/in'), [{ headers: { 'content-type': 'text/csv', 'idempotency-key': 'own' } }]);
});

scenario('configured headers that are not fixed text are refused', async ({ tab }) => {
  const messages = await tab.run(() => {
    const values = [() => 'a', Promise.resolve('a'), { a: 'b' }, null];
    const forms = values.flatMap((value) => [{ a: value }, [['a', value]], new Map([['a', value]])]);
    const wrong = [...forms, () => ({ a: 'b' }), Promise.resolve({ a: 'b' }), ['a']];
    return Promise.all(wrong.map((headers) => Promise.try(createClient, { headers }).then(() => 'accepted', String)));
  });
  for (const message of messages) assert.match(message, /^TypeError: .*headers must be valid headers with text values/);
});

scenario('configured headers are the same in every form', async ({ tab }) => {
  const sent = await tab.run(() => {
    const pairs = [
      ['a', 1],
      ['b', undefined],
    ];
    const forms = [pairs, Object.fromEntries(pairs), new Map(pairs), new Headers({ a: '1' })];
    const fetch = (_, { headers }) => Response.json([...headers]);
    return Promise.all(forms.map(async (headers) => (await createClient({ headers, fetch }).json('/a')).data));
  });
  assert.deepEqual(sent, Array(4).fill([['a', '1']]));
});

scenario('a plain call sends json as its body, unless it has a body', async ({ tab }) => {
  const sent = await tab.run(() => {
    const fetch = (_, { headers, body }) => Response.json([new Headers(headers).get('content-type'), body]);
    const send = async (init) => (await createClient({ fetch })('/a', { method: 'POST', ...init })).json();
    const flags = [{ json: {}, body: 'own' }, { json: true }, { json: {}, method: 'GET' }];
    return Promise.all([{ json: { a: 1 } }, ...flags].map(send));
  });
  assert.deepEqual(sent, [
    ['application/json', '{"a":1}'],
    [null, 'own'],
    [null, null],
    [null, null],
  ]);
});

scenario('the outbox stores or refuses what is proxied or imitated, and carries on', async ({ tab }) => {
  const outbox = await useOutbox(tab);
  const results = await tab.run((path) => {
    const add = (input, body) =>
      outbox.add(input, { method: 'POST', body }).then(
        () => 'stored',
        ({ name }) => name,
      );
    return Promise.all([
      add(path, new Proxy(new Blob(['1']), {})),
      add(path, new Proxy(new FormData(), {})),
      add({ url: path }),
    ]);
  }, PAYMENTS);
  assert.deepEqual(results, ['stored', 'TypeError', 'TypeError']);
  assert.equal((await outbox.delivered(await outbox.add(1))).rejected, undefined);
});
