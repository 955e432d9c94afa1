import { readFileSync } from 'node:fs';
import { assert, chromiumOnly, failsAs, has, scenario } from '../../support/index.js';
import { charged, PATIENT, PAYMENTS, useOutbox } from '../../support/outbox.js';

/** Queues payments behind a first that has failed, and makes the server healthy again. */
async function queueUp({ server, tab }, payments) {
  server.route(PAYMENTS, [{ status: 503 }, {}]);
  const outbox = await useOutbox(tab, { options: PATIENT });
  const ids = [];
  for (const payment of payments) ids.push((await outbox.add(payment)).id);
  await outbox.event('postponed');
  return { outbox, ids };
}

scenario('add() resolves only after a strictly durable transaction has committed', async ({ server, tab }) => {
  server.route(PAYMENTS, { hang: true });
  await useOutbox(tab);
  const seen = await tab.run(async (path) => {
    const [seen, { put }] = [[], IDBObjectStore.prototype];
    IDBObjectStore.prototype.put = function (...args) {
      const { transaction, name } = this;
      if (name === 'bodies') seen.push(transaction);
      return put.apply(this, args);
    };
    const { transaction } = IDBDatabase.prototype;
    const committed = new Set();
    IDBDatabase.prototype.transaction = function (...args) {
      const made = transaction.apply(this, args);
      made.addEventListener('complete', () => committed.add(made));
      return made;
    };
    await outbox.add(path, { method: 'POST', json: 1 });
    return seen.map((each) => [each.durability, committed.has(each)]);
  }, PAYMENTS);
  assert.deepEqual(seen, [['strict', true]]);
});

const LOSSES = {
  missing: () => void Object.defineProperty(globalThis, 'indexedDB', { value: undefined }),
  denied: () => {
    IDBFactory.prototype.open = () => {
      throw new DOMException('Denied', 'SecurityError');
    };
  },
};

for (const [loss, cause] of Object.entries(LOSSES)) {
  scenario(`where IndexedDB is ${loss}, add() says so and sends nothing, and the client works`, async (stage) => {
    const { server, tab } = stage;
    await tab.run(cause);
    const outbox = await useOutbox(tab);
    failsAs(await outbox.add(1), 'storage-unavailable');
    has(await outbox.event('storage'), { reason: 'unavailable' });
    has(await tab.json('/api/ping'), { status: 200 });
    assert.deepEqual(server.requests(PAYMENTS), []);
  });
}

scenario('a write that fails half way stores none of its entry', async ({ tab }) => {
  const outbox = await useOutbox(tab);
  await tab.run(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...args) {
      if (this.name === 'bodies') throw new DOMException('No room', 'QuotaExceededError');
      return put.apply(this, args);
    };
  });
  failsAs(await outbox.add(1), 'storage-full');
  assert.deepEqual(await outbox.list(), []);
});

scenario(
  'over the quota, add() rejects, and what was stored is still delivered',
  chromiumOnly('WebDriver cannot set a quota'),
  async (stage) => {
    const { server, tab } = stage;
    await tab.devtools('Storage.overrideQuotaForOrigin', { origin: server.origin, quotaSize: 1_000_000 });
    const { outbox } = await queueUp(stage, [1, 2]);
    const tooLarge = await tab.run((path) => {
      const noise = Array.from({ length: 40 }, () => crypto.getRandomValues(new Uint8Array(60_000)));
      return keep(outbox.add(path, { method: 'POST', body: new Blob(noise) }));
    }, PAYMENTS);
    failsAs(tooLarge, 'storage-full');
    assert.deepEqual(await outbox.flush(), { pending: 0 });
    assert.deepEqual(charged(server), [1, 2]);
  },
);

scenario('damaged and newer entries are kept and listed, and the rest are sent', async (stage) => {
  const { server, tab } = stage;
  const { outbox, ids } = await queueUp(stage, [1, 2, 3, 4]);
  const kept = ['garbage', { format: 2, id: ids[1], payload: 'from the future' }];
  await tab.run(
    (ids, kept) =>
      inStores(({ queue, bodies, books }) => {
        for (const [index, record] of kept.entries()) queue.put(record, ids[index]);
        bodies.delete(ids[2]);
        books.put('garbage', 'totals');
      }),
    ids,
    kept,
  );
  await outbox.add(5);
  assert.deepEqual(await outbox.flush(), { pending: 0 });
  assert.deepEqual(charged(server), [4, 5]);
  has(
    await outbox.list(),
    ids.slice(0, 3).map((id) => ({ id, state: 'unknown', problem: 'unreadable' })),
  );
  assert.deepEqual(await tab.run(() => inStores(({ queue }) => queue.getAll())), kept);
  failsAs(await outbox.retry(ids[1]), 'unreadable');
  for (const id of ids.slice(0, 3)) await outbox.remove(id);
  assert.deepEqual(await tab.run(() => inStores(({ bodies }) => bodies.getAll())), []);
});

scenario('a database that is deleted while open is made again', async (stage) => {
  const { outbox } = await queueUp(stage, [1]);
  await stage.tab.run(() =>
    new Promise((onsuccess) => Object.assign(indexedDB.deleteDatabase(DATABASE), { onsuccess })).then(() => {}),
  );
  await outbox.add(2);
  await outbox.flush();
  assert.deepEqual(charged(stage.server), [2]);
});

scenario('a newer release may upgrade the database; this one then rejects and touches nothing', async (stage) => {
  const { outbox, ids } = await queueUp(stage, [1]);
  await stage.tab.run(async () => {
    const { target } = await new Promise((onsuccess) => Object.assign(indexedDB.open(DATABASE, 2), { onsuccess }));
    target.result.close();
  });
  failsAs(await outbox.add(2), 'storage-unavailable');
  assert.deepEqual(await stage.tab.run(() => inStores(({ queue }) => queue.getAllKeys())), ids);
});

scenario('while an upgrade is blocked, add() gives up after 10 s, and no entry is lost', async (stage) => {
  const { server, tab } = stage;
  const { outbox } = await queueUp(stage, [1]);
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

// The fixture is what release 0.1 wrote. Never change it: people's queued writes are in this form.
scenario('entries of stored format 1 are listed and sent', async ({ server, tab }) => {
  const fixture = readFileSync(new URL('format-1.json', import.meta.url), 'utf8').replaceAll(
    'https://shop.example',
    server.origin,
  );
  await tab.run(async (stores) => {
    await load('/page/outbox.js');
    Date.now = () => 1_800_000_060_000;
    await inStores((open) => {
      for (const [name, records] of Object.entries(stores)) {
        for (const [key, record] of Object.entries(records))
          open[name].put(Array.isArray(record) ? Uint8Array.from(record) : record, key);
      }
    });
  }, JSON.parse(fixture));
  server.route('/photos/7');
  const outbox = await useOutbox(tab);
  assert.deepEqual(await outbox.flush(), { pending: 0 });
  assert.deepEqual(server.charges(), [{ key: '0b9f6a52-3c1e-4d7a-9f10-5e2c8b7d4a61', body: '{"amount":5}' }]);
  has(server.requests('/photos/7'), [
    { method: 'PUT', body: Buffer.from([0, 255, 7]), headers: { 'content-type': 'image/png' } },
  ]);
  has(await outbox.list(), [
    { state: 'rejected', status: 422, body: 'No funds', outcome: 'rejected', lane: 'default' },
  ]);
});

scenario(
  'a closed outbox holds on to no database, whether or not it opened',
  chromiumOnly('only Chromium lets a page force a garbage collection'),
  async ({ tab }) => {
    await useOutbox(tab);
    const outcomes = await tab.run(async () => {
      await outbox.list();
      const later = indexedDB.open('resilient-fetch-outbox:later', 2);
      await new Promise((resolve) => later.addEventListener('success', resolve));
      later.result.close();
      globalThis.opened = [];
      const { open } = IDBFactory.prototype;
      IDBFactory.prototype.open = function (...args) {
        const request = open.apply(this, args);
        opened.push(new WeakRef(request));
        request.addEventListener('success', ({ target }) => opened.push(new WeakRef(target.result)));
        return request;
      };
      const use = async (name) => {
        const own = createOutbox(api, { name });
        return own
          .list()
          .then(
            () => 'opened',
            ({ code }) => code,
          )
          .finally(() => own.close());
      };
      return [await use('fresh'), await use('fresh'), await use('later')];
    });
    assert.deepEqual(outcomes, ['opened', 'opened', 'storage-unavailable']);
    await tab.run(() =>
      until(() => {
        gc();
        return opened.every((held) => !held.deref());
      }),
    );
  },
);
