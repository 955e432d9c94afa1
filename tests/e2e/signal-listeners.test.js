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
          const call = send(path, { signal: lifetime, policy });
          await settle(call.catch((error) => error.response ?? Promise.reject(error)));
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
    const whileHeld = await tab.run(async () => {
      const init = { signal: lifetime };
      const kept = [await api('/api/ping', init), await api.json('/api/missing', init).catch((error) => error)];
      await (await api('/api/ping', init)).body.pipeTo(new WritableStream());
      return { kept: kept.length, listeners: listening.size };
    });
    assert.ok(whileHeld.listeners >= whileHeld.kept);
    await tab.run(() =>
      until(() => {
        gc();
        return listening.size === 0;
      }),
    );
  },
);
