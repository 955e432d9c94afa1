import { stopClock } from '../support/clock.js';
import { assert, chromiumOnly, failsAs, has, scenario } from '../support/index.js';
import { answerOnce, OUTAGE, saving } from '../support/saved-copies.js';

async function assertMemoryStandsIn(stage, storage) {
  const { tab } = stage;
  await tab.useClient(saving({ storage }));
  stage.server.route('/stats', OUTAGE);
  failsAs(await tab.json('/stats'), 'http');
  has(await answerOnce(stage, '/stats', { json: 'x'.repeat(200_000) }), { status: 200, source: 'network' });
  const { reason } = await tab.event('storage');
  has(await tab.json('/stats'), { status: 200, source: 'cache' });
  return reason;
}

scenario("with localStorage full, the call succeeds, and the app's own data stays", async (stage) => {
  const filled = await stage.tab.run(() => {
    for (let size = 2 ** 20; size >= 1; ) {
      try {
        localStorage.setItem(`app-${localStorage.length}`, 'x'.repeat(size));
      } catch {
        size >>= 1;
      }
    }
    return localStorage.length;
  });
  assert.match(await assertMemoryStandsIn(stage, 'localstorage'), /full|quota/i);
  assert.equal(
    await stage.tab.run(() => Object.keys(localStorage).filter((key) => key.startsWith('app-')).length),
    filled,
  );
});

scenario(
  'with IndexedDB over its quota, the call succeeds',
  chromiumOnly('WebDriver cannot set a quota'),
  async (stage) => {
    await stage.tab.devtools('Storage.overrideQuotaForOrigin', { origin: stage.server.origin, quotaSize: 1 });
    await stopClock(stage.tab);
    assert.match(await assertMemoryStandsIn(stage, 'indexeddb'), /full|quota|unavailable/i);
  },
);

const BREAKAGES = {
  'IndexedDB is missing': ['indexeddb', () => Object.defineProperty(globalThis, 'indexedDB', { value: undefined })],
  'IndexedDB is denied': [
    'indexeddb',
    () => {
      IDBFactory.prototype.open = () => {
        throw new DOMException('Denied', 'SecurityError');
      };
    },
  ],
  'IndexedDB never opens': [
    'indexeddb',
    // An open waits behind a deletion, which waits for a connection that is never closed.
    () =>
      new Promise((resolve) => {
        indexedDB.open('resilient-fetch:default').onsuccess = ({ target }) => {
          globalThis.connection = target.result;
          indexedDB.deleteDatabase('resilient-fetch:default').onblocked = () => resolve();
        };
      }),
    'hung',
  ],
  'the database is from a later version': [
    'indexeddb',
    () =>
      new Promise((resolve) => {
        indexedDB.open('resilient-fetch:default', 999).onsuccess = ({ target }) => resolve(target.result.close());
      }),
  ],
  'localStorage is denied': [
    'localstorage',
    () =>
      Object.defineProperty(globalThis, 'localStorage', {
        get() {
          throw new DOMException('Denied', 'SecurityError');
        },
      }),
  ],
};

for (const [breakage, [storage, cause, reason = 'unavailable']] of Object.entries(BREAKAGES)) {
  scenario(`when ${breakage}, an event says so and memory stands in`, async (stage) => {
    await stage.tab.run(`async () => { await (${cause})(); }`);
    if (reason !== 'hung') await stopClock(stage.tab);
    assert.equal(await assertMemoryStandsIn(stage, storage), reason);
  });
}

for (const storage of ['indexeddb', 'localstorage']) {
  scenario(`${storage}: a corrupt record is a miss and an event, and is replaced`, async (stage) => {
    const { tab } = stage;
    await tab.useClient(saving({ storage }));
    await answerOnce(stage, '/stats', { headers: { 'x-mark': 'first' } });
    await tab.stored('first');
    await tab.reload();
    await tab.run(async () => (await load('/page/storage.js')).overwriteStorage('{"not a record'));
    await stopClock(tab);
    await tab.useClient(saving({ storage }));
    failsAs(await tab.json('/stats'), 'http');
    await tab.event('storage');
    await answerOnce(stage, '/stats', { json: 'new', headers: { 'x-mark': 'second' } });
    await tab.stored('second');
    has(await tab.json('/stats'), { data: 'new', source: 'cache' });
  });
}

scenario('saving resumes after the database is deleted under a running client', async (stage) => {
  const { tab } = stage;
  await tab.useClient(saving());
  await answerOnce(stage, '/stats', { json: 'first' });
  await tab.stored('first');
  await tab.run(
    () =>
      new Promise((resolve) => {
        indexedDB.deleteDatabase('resilient-fetch:default').onsuccess = () => resolve();
      }),
  );
  await answerOnce(stage, '/stats', { json: 'second' });
  await tab.stored('second');
  has(await tab.json('/stats'), { data: 'second' });
});

scenario('localStorage copies are bounded, and the least recently used go first', async ({ server, tab }) => {
  const config = saving({ storage: 'localstorage', freshFor: '1h' });
  server.route('/part', ({ search }) => ({ json: 'x'.repeat(300_000), headers: { 'x-mark': `part${search}` } }));
  await tab.useClient(config);
  await tab.run(async () => {
    for (let index = 0; index < 25; index += 1) {
      await api.json(`/part?${index}`);
      await api.json('/part?0');
    }
  });
  await tab.stored('part?24');
  await tab.reload();
  await tab.useClient(config);
  const sources = await tab.run(() => {
    localStorage.setItem('room for the app', 'x'.repeat(500_000));
    return Promise.all([0, 1, 24].map(async (index) => (await api.json(`/part?${index}`)).source));
  });
  assert.deepEqual(sources, ['cache', 'network', 'cache']);
  assert.equal(server.requests().filter(({ search }) => search === '?0').length, 1);
});
