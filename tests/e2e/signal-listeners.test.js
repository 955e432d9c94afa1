import { assert, chromiumOnly, QUICK, scenario, until } from '../support/index.js';

/** Makes `lifetime`, a signal that never aborts, and keeps its live listeners in `listening`. */
function watchSignal() {
  const { signal } = new AbortController();
  const listening = new Set();
  signal.addEventListener = (type, listener, options) => {
    listening.add(listener);
    options?.signal?.addEventListener('abort', () => listening.delete(listener));
    EventTarget.prototype.addEventListener.call(signal, type, listener, options);
  };
  signal.removeEventListener = (type, listener, options) => {
    listening.delete(listener);
    EventTarget.prototype.removeEventListener.call(signal, type, listener, options);
  };
  Object.assign(globalThis, { lifetime: signal, listening });
}

scenario('finished calls leave no listener on a long-lived signal', async ({ server, tab }) => {
  server.route('/down', { status: 503 });
  server.route('/reset', { reset: 'before' });
  server.route('/empty', { status: 204 });
  await tab.useClient({ defaults: { ...QUICK, breaker: false } });
  await tab.run(watchSignal);
  const counts = await tab.run(async () => {
    const left = [];
    for (const send of [api, api.json]) {
      for (const path of ['/api/ping', '/down', '/reset', '/empty']) {
        for (const policy of [{}, { coalesce: true, fallback: { json: 1 } }]) {
          await settle(send(path, { signal: lifetime, policy }));
          if (listening.size > 0) left.push({ path, policy, json: send !== api, listeners: listening.size });
        }
      }
    }
    return left;
  });
  assert.deepEqual(counts, []);
});

scenario(
  'responses that are streamed or never read leave no listener once they are collected',
  chromiumOnly('only Chromium lets a page force a garbage collection'),
  async ({ tab }) => {
    await tab.useClient();
    await tab.run(watchSignal);
    const whileInFlight = await tab.run(async () => {
      const calls = Array.from({ length: 10 }, () => api('/api/ping', { signal: lifetime }));
      const listeners = listening.size;
      const [streamed] = await Promise.all(calls);
      await streamed.body.pipeTo(new WritableStream());
      return listeners;
    });
    assert.ok(whileInFlight > 0);
    await tab.run(() =>
      until(() => {
        gc();
        return listening.size === 0;
      }),
    );
  },
);
