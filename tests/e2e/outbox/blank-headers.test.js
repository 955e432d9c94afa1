import { assert, has, scenario } from '../../support/index.js';
import { charged, PAYMENTS, useOutbox } from '../../support/outbox.js';

scenario('a blank key is no key, so each payment gets its own', async ({ server, tab }) => {
  const outbox = await useOutbox(tab);
  await tab.run(async (path) => {
    for (const [json, key] of [undefined, undefined, null, null, '', ''].entries()) {
      await outbox.add(path, { method: 'POST', json, headers: { 'Idempotency-Key': key } });
    }
  }, PAYMENTS);
  await outbox.drained();
  assert.deepEqual(charged(server), [0, 1, 2, 3, 4, 5]);
  for (const { key } of server.charges()) assert.match(key, /^[0-9a-f-]{36}$/);
});

scenario('a write that needs no key drops a blank one, and a blank credential is refused', async ({ server, tab }) => {
  server.route('/doc');
  const outbox = await useOutbox(tab, { config: {} });
  const put = (headers) => outbox.add(1, { method: 'PUT', headers }, '/doc');
  has(await outbox.delivered(await put({ 'Idempotency-Key': null })), { status: 200 });
  assert.equal(server.requests('/doc')[0].headers['idempotency-key'], undefined);
  assert.match((await put({ Authorization: null })).rejected.message, /looks like a credential/);
});
