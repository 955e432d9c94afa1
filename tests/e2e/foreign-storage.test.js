// Saved copies, when a newer release in another tab shares their storage.
import { assert, failsAs, has, scenario } from '../support/index.js';
import { answerOnce, saving } from '../support/saved-copies.js';

scenario('a running client lets a newer release upgrade the database, and carries on in memory', async (stage) => {
  const { tab } = stage;
  await tab.useClient(saving());
  await answerOnce(stage, '/stats', { json: 'before' });
  await tab.stored('before');
  await tab.run(
    () =>
      new Promise((resolve) => {
        indexedDB.open('resilient-fetch:default', 2).onsuccess = ({ target }) => resolve(target.result.close());
      }),
  );
  await answerOnce(stage, '/stats', { json: 'afterwards' });
  await tab.event('storage', { reason: 'unavailable' });
  has(await tab.json('/stats'), { data: 'afterwards', source: 'cache' });
  assert.doesNotMatch(await tab.run(() => storedText()), /afterwards/);
});

scenario('a copy in a newer format is a miss, and is replaced', async (stage) => {
  const { tab } = stage;
  const config = saving({ storage: 'localstorage' });
  await tab.useClient(config);
  await answerOnce(stage, '/stats', { json: 'first' });
  await tab.stored('first');
  await tab.run(() => {
    for (const [key, text] of Object.entries(localStorage))
      localStorage[key] = text.replace('"format":1', '"format":2');
    api.close();
  });
  await tab.useClient(config);
  failsAs(await tab.json('/stats'), 'http');
  await tab.event('storage', { reason: 'corrupt' });
  await answerOnce(stage, '/stats', { json: 'second' });
  await tab.stored('second');
});
