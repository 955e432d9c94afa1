import { stopClock } from '../support/clock.js';
import { arrived, assert, assertRequests, failsAs, has, held, LONG, scenario } from '../support/index.js';
import { signIn, useAccount } from '../support/sign-in.js';

const WASM = '/dist/generated/client.wasm';

/** Has the tab make its clients with `slim`, and holds their core back. Gives the function that lets it load. */
async function holdSlimCore({ server, tab }) {
  const body = Buffer.from(await (await fetch(server.origin + WASM)).arrayBuffer());
  const { step, release } = held({ body, headers: { 'content-type': 'application/wasm' } });
  server.route(WASM, step);
  await tab.run(async () => void Object.assign(globalThis, await load('/dist/slim.js')));
  return release;
}

scenario('the deadline of a call made while slim loads counts from when it was made', async (stage) => {
  const { server, tab } = stage;
  server.route('/slow', { hang: true });
  const release = await holdSlimCore(stage);
  const passTime = await stopClock(tab);
  await tab.useClient({ defaults: { timeout: { total: 20_000, attempt: LONG } } });
  const call = await tab.startJson('/slow');
  await passTime(19_000);
  assertRequests(server, '/slow', 0);
  release();
  await arrived(server, '/slow');
  await passTime(999);
  assert.ok(await call.isPending());
  await passTime(1);
  failsAs(await call.result(), 'timeout', { attempts: 1 });
});

scenario('a call made while slim loads is not sent for the next user', async (stage) => {
  const { server, tab } = stage;
  server.route('/notes');
  const release = await holdSlimCore(stage);
  await useAccount(tab, 'ann', {});
  const anns = [await tab.startJson('/notes?ann'), await tab.startJson('/notes?ann', { method: 'POST' })];
  await signIn(tab, 'bob');
  const bobs = await tab.startJson('/notes?bob', { method: 'POST' });
  release();
  for (const call of anns) failsAs(await call.result(), 'user-changed', { outcome: 'not-sent' });
  has(await bobs.result(), { status: 200 });
  assert.deepEqual(
    server.requests('/notes').map(({ search }) => search),
    ['?bob'],
  );
});

// Otherwise the run that is meant for the JavaScript build could pass on wasm, or the reverse.
scenario('the client and the outbox start wasm, except under RESILIENT_FETCH_NO_WASM', async ({ tab }) => {
  const instances = await tab.run(async () => {
    const instances = [];
    WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
      construct: (Instance, args) => instances[instances.push(new Instance(...args)) - 1],
    });
    const { createOutbox } = await load('/dist/outbox.js');
    await createOutbox(createClient(), { scope: 'public' }).list();
    return instances.length;
  });
  assert.equal(instances, process.env.RESILIENT_FETCH_NO_WASM ? 0 : 2);
});

scenario('a direct PUT made while slim loads does not supersede an outbox entry added after it', async (stage) => {
  const { server, tab } = stage;
  server.route('/doc');
  const release = await holdSlimCore(stage);
  await tab.useClient(() => {
    // On two connections, the requests may reach the server in either order.
    globalThis.sent = [];
    function record(...args) {
      const request = new Request(...args);
      sent.push(request.clone().json());
      return fetch(request);
    }
    return { fetch: record, defaults: { retry: false } };
  });
  await tab.run(async () => {
    globalThis.outbox = (await load('/dist/outbox.js')).createOutbox(api, { scope: 'public' });
    globalThis.writes = [
      api.json('/doc', { method: 'PUT', json: 'old' }),
      outbox.add('/doc', { method: 'PUT', json: 'new' }),
    ];
  });
  release();
  await tab.run(async () => void (await (await Promise.all(writes))[1].delivered));
  assert.deepEqual(await tab.run(() => Promise.all(sent)), ['old', 'new']);
  assertRequests(server, '/doc', 2);
});
