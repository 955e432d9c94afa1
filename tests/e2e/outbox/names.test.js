import { assert, has, scenario } from '../../support/index.js';

/** Gives the page `outboxFor()`, and `strand()`, which leaves a payment pending and closes its outbox. */
const prepare = (tab) =>
  tab.run(async () => {
    await load('/page/outbox.js');
    const defaults = { idempotencyKey: true, retry: false };
    globalThis.outboxFor = (baseUrl, token, name) =>
      createOutbox(createClient({ baseUrl, defaults, user: () => 7, auth: { token: () => token } }), {
        name,
        baseDelay: '10m',
      });
    globalThis.strand = async (outbox) => {
      const postponed = new Promise((resolve) => outbox.on('postponed', resolve));
      await outbox.add('/pay', { method: 'POST', json: 1 });
      await postponed;
      outbox.close();
    };
  });

scenario("an outbox for another origin neither lists nor sends this one's entries", async ({ server, tab }) => {
  server.route('/pay', [{ status: 503 }, {}]);
  await prepare(tab);
  const seen = await tab.run(async (other) => {
    await strand(outboxFor('/', 'A'));
    const second = outboxFor(other, 'B');
    return [await second.flush(), await second.list(), await outboxFor('/', 'A').flush()];
  }, server.otherOrigin);
  assert.deepEqual(seen, [{ pending: 0 }, [], { pending: 0 }]);
  has(server.requests('/pay'), Array(2).fill({ headers: { authorization: 'Bearer A' } }));
});

scenario('a release that moves the path of baseUrl sends the old entries', async ({ server, tab }) => {
  server.route('/v1/pay', [{ status: 503 }, {}]);
  await prepare(tab);
  await tab.run(async () => {
    await strand(outboxFor('/v1', 'old'));
    await outboxFor('/v2', 'new').flush();
  });
  has(server.requests('/v1/pay'), [{ status: 503 }, { status: 200, headers: { authorization: 'Bearer new' } }]);
});

scenario('a release that moves to another origin reaches the old entries by name', async ({ server, tab }) => {
  server.route('/pay', { status: 503 }, { cors: true });
  await prepare(tab);
  const entries = await tab.run(async (other) => {
    await strand(outboxFor(other, 'old'));
    return outboxFor('/', 'new', other).list();
  }, server.otherOrigin);
  has(entries, [{ url: `${server.otherOrigin}/pay`, state: 'pending' }]);
});

scenario('two open outboxes of one name must have one baseUrl', async ({ tab }) => {
  await prepare(tab);
  const [first, refused, same, named] = await tab.run(async () => {
    console.error = () => {};
    const open = (...args) => described((async () => outboxFor(...args).list())());
    return [await open('/a', 'A'), await open('/b', 'B'), await open('/a/', 'A'), await open('/b', 'B', 'b')];
  });
  assert.deepEqual([first, same, named], [[], [], []]);
  assert.equal(refused.rejected.name, 'TypeError');
  assert.match(refused.rejected.message, /name must differ from that of the open outbox for http\S+\/a,/);
});
