import {
  arrived,
  assert,
  assertRequests,
  chromiumOnly,
  has,
  held,
  scenario,
  sentHeader,
  until,
} from '../../support/index.js';
import { charged, PATIENT, PAYMENTS, useOutbox, withoutLocks } from '../../support/outbox.js';

for (const [where, prepare] of [
  ['with Web Locks', () => {}],
  ['without Web Locks', withoutLocks],
]) {
  scenario(
    `${where}, two tabs each queue a write and close; of three that open, one sends each`,
    async ({ server, tab, openTab }) => {
      server.route(PAYMENTS, { status: 503 });
      const keys = [];
      for (const [n, writer] of [tab, await openTab()].entries()) {
        await prepare(writer);
        const outbox = await useOutbox(writer, { options: PATIENT });
        keys.push((await outbox.add(n)).idempotencyKey);
        await outbox.flush();
        await writer.close();
      }
      const [before, slow] = [server.requests(PAYMENTS).length, held()];
      server.route(PAYMENTS, slow.step);
      const outboxes = [];
      for (const reader of [await openTab(), await openTab(), await openTab()]) {
        await prepare(reader);
        outboxes.push(await useOutbox(reader, { options: PATIENT }));
      }
      slow.release();
      await outboxes[0].drained();
      assert.deepEqual(sentHeader(server, PAYMENTS, 'idempotency-key').slice(before), keys);
      for (const outbox of outboxes) await outbox.event('delivered');
    },
  );

  scenario(`${where}, another tab takes over when the sender closes`, async ({ server, tab, openTab }) => {
    server.route(PAYMENTS, [{ hang: true, status: 500 }, {}]);
    const other = await openTab();
    for (const each of [tab, other]) await prepare(each);
    await (await useOutbox(tab)).add(1);
    await arrived(server, PAYMENTS);
    const heir = await useOutbox(other);
    const receipt = await heir.add(2);
    await tab.close();
    await heir.delivered(receipt);
    assert.deepEqual(charged(server), [1, 2]);
  });
}

scenario('a receipt resolves with the answer that another tab got', async ({ server, tab, openTab }) => {
  const slow = held();
  server.route(PAYMENTS, [slow.step, {}]);
  await (await useOutbox(tab)).add(1);
  await arrived(server, PAYMENTS);
  const other = await openTab();
  const outbox = await useOutbox(other);
  const receipt = await outbox.add(2);
  slow.release();
  has(await outbox.delivered(receipt), { status: 201, data: { id: 2 } });
  assert.deepEqual(await other.events('attempt'), []);
});

/** DevTools may freeze a page in mid-transaction, which locks the database for every tab until it thaws. */
function freezeBetweenTransactions(tab, other) {
  const canWrite = () =>
    new Promise((resolve) => {
      setTimeout(resolve, 500, false);
      indexedDB.open('resilient-fetch-outbox:default').onsuccess = ({ target: { result: database } }) => {
        const transaction = database.transaction([...database.objectStoreNames], 'readwrite');
        transaction.objectStore(database.objectStoreNames[0]).count().onsuccess = () => resolve(true);
        database.close();
      };
    });
  return until(async () => {
    await tab.devtools('Page.setWebLifecycleState', { state: 'active' });
    await tab.devtools('Page.setWebLifecycleState', { state: 'frozen' });
    return other.run(canWrite);
  });
}

scenario(
  'a frozen sender is replaced, and on thawing does not send its old PUT over a newer one',
  chromiumOnly('WebDriver cannot freeze a page'),
  async ({ server, tab, openTab }) => {
    server.route('/doc', [{ status: 503 }, {}]);
    const config = { defaults: { retry: { baseDelay: '4s', jitter: 0 } } };
    const other = await openTab();
    const frozen = await useOutbox(tab, { config });
    await frozen.add('old', { method: 'PUT' }, '/doc');
    await tab.event('retry');
    await freezeBetweenTransactions(tab, other);
    const heir = await useOutbox(other, { config });
    await heir.delivered(await heir.add('new', { method: 'PUT' }, '/doc'));
    await tab.devtools('Page.setWebLifecycleState', { state: 'active' });
    await tab.event('call');
    assert.equal(`${server.requests('/doc').at(-1).body}`, '"new"');
  },
);

scenario(
  'a service worker sends at a Background Sync, after the page has gone',
  { ...chromiumOnly('Only Chromium has Background Sync'), fullBrowser: true },
  async ({ server, tab }) => {
    server.route('/api/me', { json: { id: 'ann' } });
    server.route(PAYMENTS, { status: 503 });
    const outbox = await useOutbox(tab, { options: PATIENT });
    await outbox.add(1);
    await outbox.event('postponed');
    await tab.run(async () => {
      await navigator.serviceWorker.register('/page/outbox-worker.js', { type: 'module' });
      await navigator.serviceWorker.ready;
    });
    await tab.reload();
    assertRequests(server, PAYMENTS, 1);
    server.route(PAYMENTS);
    await tab.devtools('Browser.grantPermissions', { origin: server.origin, permissions: ['backgroundSync'] });
    await tab.run(async () => (await navigator.serviceWorker.ready).sync.register('outbox'));
    await until(() => server.charges().length === 1);
    await tab.run(() => until(async () => (await (await navigator.serviceWorker.ready).sync.getTags()).length === 0));
    assert.doesNotMatch(await tab.run(() => storedText()), /payments/);
  },
);
