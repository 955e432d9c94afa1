import { assert, failsAs, has, scenario } from '../../support/index.js';
import { PATIENT, useOutbox } from '../../support/outbox.js';

const bodies = (server) => server.requests('/doc').map(({ body }) => String(body));

for (const method of ['PUT', 'DELETE']) {
  scenario(`an older entry is not sent on top of a direct ${method}`, async ({ server, tab }) => {
    server.route('/doc', [{ status: 503 }, {}]);
    const outbox = await useOutbox(tab, { options: PATIENT });
    const old = await outbox.add('old', { method: 'PUT' }, '/doc?id=1');
    await outbox.event('postponed');
    await tab.run(async (method) => {
      await api('/doc?id=1', { method, body: 'new' });
      await outbox.flush();
    }, method);
    failsAs(await outbox.delivered(old), 'unknown');
    has(await outbox.list(), [{ state: 'unknown', problem: 'superseded' }]);
    assert.deepEqual(bodies(server), ['"old"', 'new']);
  });
}

scenario('a direct write that is refused, partial or to another query replaces nothing', async ({ server, tab }) => {
  server.route('/doc', [{ status: 503 }, { status: 422 }, {}]);
  const outbox = await useOutbox(tab, { options: PATIENT });
  await outbox.add('old', { method: 'PUT' }, '/doc?id=1');
  await outbox.event('postponed');
  await tab.json('/doc?id=1', { method: 'PUT', json: 1 });
  await tab.json('/doc?id=1', { method: 'PATCH', json: 2 });
  await tab.json('/doc?id=2', { method: 'PUT', json: 3 });
  assert.deepEqual(await outbox.flush(), { pending: 0 });
  assert.deepEqual(bodies(server), ['"old"', '1', '2', '3', '"old"']);
});

scenario("an outbox's own PUTs are not direct, to itself or to another on its client", async ({ server, tab }) => {
  server.route('/doc');
  await useOutbox(tab);
  await tab.run(async () => {
    await createOutbox(api).list();
    const receipts = await Promise.all([1, 2, 3].map((json) => outbox.add('/doc', { method: 'PUT', json })));
    await Promise.all(receipts.map(({ delivered }) => delivered));
  });
  assert.deepEqual(bodies(server), ['1', '2', '3']);
});
