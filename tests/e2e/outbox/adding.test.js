import { assert, failsAs, has, scenario, sentHeader } from '../../support/index.js';
import { charged, PATIENT, PAYMENTS, useOutbox } from '../../support/outbox.js';

scenario('add() refuses what it cannot send safely, and names the cause', async ({ tab }) => {
  const outbox = await useOutbox(tab, { config: {} });
  const policy = { idempotencyKey: true };
  const refusals = [
    [{}, /POST .*payments may be sent twice.*idempotencyKey.*idempotent/],
    [{ method: 'GET', json: undefined }, /is a read/],
    [{ policy, mode: 'no-cors' }, /no-cors/],
    [{ policy, lane: 7 }, /lane must be text/],
    [{ policy: { retri: false } }, /policy\.retri is not an option/],
    ...['Authorization', 'X-Api-Key', 'X-CSRFToken'].map((name) => [
      { policy, headers: { [name]: 'secret' } },
      /credential/,
    ]),
  ];
  for (const [init, message] of refusals) {
    const { rejected } = await outbox.add(1, init);
    assert.equal(rejected.name, 'TypeError');
    assert.match(rejected.message, message);
  }
  const [stream, callback, aborted] = await tab.run(() => {
    const inits = [
      { body: new ReadableStream(), duplex: 'half' },
      { policy: { retry: { when: () => true } } },
      { signal: AbortSignal.abort() },
    ];
    return Promise.all(inits.map((init) => described(outbox.add('/doc', { method: 'PUT', ...init }))));
  });
  assert.match(stream.rejected.message, /cannot store a stream/);
  assert.match(callback.rejected.message, /policy is stored as JSON/);
  assert.equal(aborted.rejected.name, 'AbortError');
  assert.deepEqual(await outbox.list(), []);
});

scenario('createOutbox() needs a client, and a user or the public scope', async ({ tab }) => {
  await useOutbox(tab);
  const [noClient, noUser, typo, status] = await tab.run(async () => {
    const thrown = async (...args) => (await described((async () => createOutbox(...args))())).rejected.message;
    const { delivered } = await createOutbox(resilientFetch, { scope: 'public' }).add('/api/ping', { method: 'PUT' });
    return [
      await thrown(fetch),
      await thrown(createClient()),
      await thrown(api, { lanes: 2 }),
      (await delivered).status,
    ];
  });
  assert.match(noClient, /needs a client/);
  assert.match(noUser, /scope must be 'public'.*user function/);
  assert.match(typo, /lanes is not an option/);
  assert.equal(status, 200);
});

scenario('every kind of body comes back after a reload as fetch would have sent it', async ({ server, tab }) => {
  server.route('/direct');
  server.route('/queued', { status: 503 });
  await useOutbox(tab, { options: PATIENT });
  const count = await tab.run(async () => {
    const bytes = Uint8Array.from({ length: 70_000 }, (_, index) => index * 7);
    const form = new FormData();
    form.append('say "hi"\n', 'line\nline\r\nlíne\r');
    form.append('photo', new File([bytes], 'a "b" ü.png', { type: 'image/png' }));
    form.append('blob', new Blob([]));
    const bodies = ['tëxt 😀', '', bytes, bytes.subarray(3, 9), bytes.buffer, form, new URLSearchParams('a=1 2'), null];
    bodies.push(new Blob([bytes], { type: 'image/png' }));
    for (const body of bodies) await fetch('/direct', { method: 'POST', body });
    await fetch('/direct', { method: 'PATCH', body: 'inside' });
    const adding = bodies.map((body) => outbox.add('/queued', { method: 'POST', body }));
    adding.push(outbox.add(new Request('/queued', { method: 'PATCH', body: 'inside' })));
    // Too late to make a difference.
    bytes.fill(0);
    form.delete('photo');
    return (await Promise.all(adding)).length;
  });
  await tab.reload();
  server.route('/queued');
  await (await useOutbox(tab)).drained();
  const seen = ({ method, headers: { 'content-type': type = '' }, body }) =>
    `${method} ${type} ${body.toString('latin1')}`.replaceAll(/boundary=(.*)/.exec(type)?.[1] ?? '\u{100}', 'BOUNDARY');
  assert.deepEqual(server.requests('/queued').slice(-count).map(seen), server.requests('/direct').map(seen));
});

scenario('writes that are added together keep the order of the calls', async ({ server, tab }) => {
  const outbox = await useOutbox(tab);
  await tab.run((path) => {
    const bodies = Array.from({ length: 30 }, (_, n) => (n % 3 ? `${n}` : new Blob([`${n}`, ' '.repeat(400_000)])));
    return Promise.all(bodies.map((body) => keep(outbox.add(path, { method: 'POST', body }))));
  }, PAYMENTS);
  await outbox.drained();
  assert.deepEqual(charged(server), [...Array(30).keys()]);
});

scenario("the key goes in the policy's header, and the caller's own is kept", async ({ server, tab }) => {
  const config = { defaults: { idempotencyKey: { header: 'X-Request-Token', quoted: true } } };
  const outbox = await useOutbox(tab, { config, options: { harmlessHeaders: ['X-Partition-Key'] } });
  const made = await outbox.add(1, { headers: { 'X-Partition-Key': 'north' } });
  has(await outbox.add(2, { policy: { idempotencyKey: 'order-2' } }), { idempotencyKey: 'order-2' });
  has(await outbox.add(3, { headers: { 'X-Request-Token': '"order-3"' } }), { idempotencyKey: 'order-3' });
  await outbox.drained();
  assert.deepEqual(sentHeader(server, PAYMENTS, 'x-request-token'), [
    `"${made.idempotencyKey}"`,
    '"order-2"',
    '"order-3"',
  ]);
  assert.equal(sentHeader(server, PAYMENTS, 'x-partition-key')[0], 'north');
});

scenario('at a limit add() rejects and evicts nothing, and a removal makes room', async ({ server, tab }) => {
  server.route(PAYMENTS, { status: 503 });
  const outbox = await useOutbox(tab, { options: { ...PATIENT, maxEntries: 2, maxBytes: 1000 } });
  const first = await outbox.add(1);
  assert.match((await outbox.add('é'.repeat(450))).rejected.message, /maxBytes/);
  const second = await outbox.add(2);
  failsAs(await outbox.add(3), 'limit');
  await outbox.remove(second.id);
  const third = await outbox.add(3);
  assert.deepEqual(
    (await outbox.list()).map(({ id }) => id),
    [first.id, third.id],
  );
});

scenario(
  'without WebAssembly, writes added while the cores load keep their order, body and user',
  { skip: Boolean(process.env.RESILIENT_FETCH_NO_WASM) && 'this build has no core to wait for' },
  async ({ server, tab }) => {
    const stolen = await tab.run(async (path) => {
      const { useOutbox } = await load('/page/outbox.js');
      delete globalThis.WebAssembly;
      useOutbox({ defaults: { idempotencyKey: true } }, {}, 'bob');
      const bobs = described(outbox.add(path, { method: 'POST', json: 'bob' }));
      globalThis.account = 'ann';
      const json = [1];
      const first = outbox.add(path, { method: 'POST', json });
      json[0] = 2;
      await Promise.all([first, (await outbox.add(path, { method: 'POST', json })).delivered]);
      return bobs;
    }, PAYMENTS);
    failsAs(stolen, 'no-user');
    assert.deepEqual(charged(server), [[1], [2]]);
  },
);
