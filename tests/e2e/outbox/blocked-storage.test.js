import { assert, failsAs, has, scenario } from '../../support/index.js';
import { charged, PATIENT, PAYMENTS, useOutbox } from '../../support/outbox.js';

scenario('while an upgrade is blocked, add() gives up after 10 s, and no entry is lost', async ({ server, tab }) => {
  server.route(PAYMENTS, [{ status: 503 }, {}]);
  const outbox = await useOutbox(tab, { options: PATIENT });
  await outbox.add(1);
  await outbox.event('postponed');
  const blocked = await tab.run(async (path) => {
    const event = (request, name) => new Promise((resolve) => request.addEventListener(name, resolve));
    const { target } = await event(indexedDB.open(DATABASE), 'success');
    const upgrade = indexedDB.open(DATABASE, 2);
    await event(upgrade, 'blocked');
    const { hurry } = await load('/page/skip-time.js');
    const result = await hurry(() => keep(outbox.add(path, { method: 'POST', json: 2 })));
    upgrade.onupgradeneeded = () => upgrade.transaction.abort();
    upgrade.onerror = (error) => error.preventDefault();
    target.result.close();
    await event(upgrade, 'error');
    return result;
  }, PAYMENTS);
  failsAs(blocked, 'storage-unavailable');
  has(await outbox.event('storage'), { reason: 'hung' });
  await outbox.add(3);
  await outbox.flush();
  await outbox.drained();
  assert.deepEqual(charged(server), [1, 3]);
});

scenario('where IndexedDB is denied, add() says so, and the client still works', async ({ tab }) => {
  await tab.run(() => {
    IDBFactory.prototype.open = () => {
      throw new DOMException('Denied', 'SecurityError');
    };
  });
  failsAs(await (await useOutbox(tab)).add(1), 'storage-unavailable');
  has(await tab.json('/api/ping'), { status: 200 });
});
