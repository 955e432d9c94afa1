import { assert, failsAs, has, hungUp, repeat, scenario } from '../support/index.js';
import { answerOnce, OUTAGE, saving } from '../support/saved-copies.js';

const cacheControl = (value) => ({ headers: { 'cache-control': value } });

const CASES = {
  'a no-store answer': { step: cacheControl('max-age=0, No-Store'), reason: /no-store/ },
  'a private answer under the public scope': { step: cacheControl('private'), reason: /private/ },
  'a partial answer': { step: { status: 206, headers: { 'content-range': 'bytes 0-13/100' } }, reason: /partial/ },
  'a body over 10 MB': { step: { json: 'x'.repeat(11_000_000) }, reason: /large/ },
  'a body over 1 MB in localStorage': {
    step: { json: 'x'.repeat(1_100_000) },
    storage: 'localstorage',
    reason: /large/,
  },
  'an opaque answer': { step: {}, init: { mode: 'no-cors' }, reason: /opaque/ },
};

for (const [answer, { step, storage, init, reason }] of Object.entries(CASES)) {
  scenario(`${answer} is not saved, and an event says why`, async ({ server, tab }) => {
    server.route('/data', [step, { reset: 'before' }]);
    await tab.useClient(saving({ storage }));
    const url = `${init ? server.otherOrigin : server.origin}/data`;
    await tab.run(async (url, init) => (await (await api(url, init)).blob()).size, url, init ?? {});
    assert.match((await tab.event('storage')).reason, reason);
    failsAs(await tab.fetch(url, init), 'network');
  });
}

scenario('ignoreNoStore saves a no-store answer', async (stage) => {
  await stage.tab.useClient(saving({ ignoreNoStore: true }));
  await answerOnce(stage, '/data', cacheControl('no-store'));
  has(await stage.tab.json('/data'), { source: 'cache' });
});

for (const type of ['text/event-stream', 'application/x-ndjson']) {
  scenario(`an endless ${type} reaches its reader, and ends when the reader cancels`, async ({ server, tab }) => {
    server.route('/feed', [{ endless: 10, body: 'tick\n', headers: { 'content-type': type } }, OUTAGE]);
    await tab.useClient(saving());
    const first = await tab.run(async () => {
      const reader = (await api('/feed')).body.getReader();
      const { value } = await reader.read();
      reader.cancel();
      return new TextDecoder().decode(value);
    });
    assert.match(first, /^tick/);
    await hungUp(server, '/feed');
    has(await tab.fetch('/feed'), { status: 503 });
  });
}

scenario('a cut body does not replace the good copy', async ({ server, tab }) => {
  server.route('/data', [{ body: 'whole' }, { body: 'half of this is lost', cut: true }, OUTAGE]);
  await tab.useClient(saving());
  has((await repeat(3, () => tab.fetch('/data'))).at(-1), { text: 'whole', source: 'cache' });
});
