import { arrived, assert, assertRequests, has, held, hungUp, LONG, repeat, scenario, sleep } from '../support/index.js';

const REASON = 'the user left';

// A saved copy and a fallback are on offer throughout, to show that an abort takes neither.
const defaults = { stale: { scope: 'public', after: LONG }, fallback: { json: 'substitute' } };

/** How to get a call stuck in each phase, how many requests it has sent by then, and how many are still open. */
const PHASES = {
  'waiting for the headers': { steps: { hang: true }, sent: 1, open: 1 },
  'reading the body under json()': { steps: { stall: true }, sent: 1, open: 1 },
  'in a backoff': { steps: { status: 500 }, policy: { retry: { baseDelay: '9s' } }, event: 'retry', sent: 1 },
  'waiting out Retry-After': { steps: { status: 429, headers: { 'retry-after': '20' } }, event: 'pause', sent: 1 },
  'racing its hedge': { steps: { hang: true }, policy: { hedge: { after: 20 } }, sent: 2, open: 2 },
  'alone in a coalesced read': { steps: { hang: true }, policy: { coalesce: true }, sent: 1, open: 1 },
};

for (const [phase, { steps, policy, event, sent, open = 0 }] of Object.entries(PHASES)) {
  scenario(`an abort while ${phase} rejects with its reason and ends the work`, async ({ server, tab }) => {
    await tab.useClient({ defaults });
    server.route('/work');
    await repeat(12, () => tab.json('/work'));
    server.reset();
    server.route('/work', steps);
    const call = await tab.startJson('/work', { policy });
    await arrived(server, '/work', sent);
    if (event) await tab.event(event);
    await call.abort(REASON);
    assert.deepEqual(await call.result(), { rejected: REASON });
    for (let index = 0; index < open; index += 1) await hungUp(server, '/work', index);
    assertRequests(server, '/work', sent);
    assert.deepEqual(await tab.events('degraded'), []);
  });
}

scenario(
  'a signal that is already aborted, or aborts in the same tick, rejects with its reason',
  async ({ server, tab }) => {
    await tab.useClient({ defaults });
    const sameReason = await tab.run(() => {
      const reason = new Error('mine');
      const controller = new AbortController();
      const calls = [
        api('/api/ping', { signal: AbortSignal.abort(reason) }),
        api(new Request('/api/ping', { signal: AbortSignal.abort(reason) })),
        api.json('/api/stats', { signal: controller.signal }),
      ];
      controller.abort(reason);
      return Promise.all(calls.map((call) => call.catch((error) => error === reason)));
    });
    assert.deepEqual(sameReason, [true, true, true]);
    assertRequests(server, '/api/ping', 0);
  },
);

scenario("AbortSignal.timeout is the caller's abort, not a timeout to retry", async ({ server, tab }) => {
  server.route('/work', { hang: true });
  await tab.useClient({ defaults });
  const result = await tab.run(() => settle(api(new Request('/work', { signal: AbortSignal.timeout(100) }))));
  has(result, { rejected: { name: 'TimeoutError' } });
  assert.deepEqual(await tab.events('retry'), []);
});

scenario('an abort in the bulkhead queue gives up the place and sends nothing', async ({ server, tab }) => {
  const first = held();
  server.route('/work', [first.step, {}]);
  await tab.useClient({ defaults: { bulkhead: { limit: 1, queue: 1 } } });
  await tab.startJson('/work?first');
  const queued = await tab.startJson('/work?aborted');
  await queued.abort(REASON);
  assert.deepEqual(await queued.result(), { rejected: REASON });
  const next = await tab.startJson('/work?next');
  first.release();
  has(await next.result(), { status: 200 });
  assert.deepEqual(
    server.requests().map(({ search }) => search),
    ['?first', '?next'],
  );
});

scenario('an abort while waiting for the rate limit sends nothing', async ({ server, tab }) => {
  await tab.useClient({ defaults: { rateLimit: { calls: 1, per: '20s' } } });
  await tab.json('/api/ping');
  const call = await tab.startJson('/api/ping');
  await call.abort(REASON);
  assert.deepEqual(await call.result(), { rejected: REASON });
  assertRequests(server, '/api/ping', 1);
});

scenario("an abort does not wait for the app's token, refresh, schema or fallback", async ({ server, tab }) => {
  server.route('/expired', { status: 401 });
  server.route('/down', { status: 503 });
  const results = await tab.run(async (reason) => {
    function abortInside(start) {
      const controller = new AbortController();
      const stuck = () => new Promise(() => setTimeout(() => controller.abort(reason)));
      return settle(start(stuck, controller.signal));
    }
    return [
      await abortInside((token, signal) => createClient({ auth: { token } })('/api/ping', { signal })),
      await abortInside((refresh, signal) =>
        createClient({ auth: { token: () => 'a', refresh } })('/expired', { signal }),
      ),
      await abortInside((validate, signal) =>
        resilientFetch.json('/api/ping', { signal, schema: { '~standard': { version: 1, vendor: 'test', validate } } }),
      ),
      await abortInside((fallback, signal) => resilientFetch('/down', { signal, policy: { retry: false, fallback } })),
    ];
  }, REASON);
  assert.deepEqual(results, Array(4).fill({ rejected: REASON }));
});

scenario('an abort ends the request of a fallback URL', async ({ server, tab }) => {
  server.route('/down', { status: 503 });
  server.route('/spare', { hang: true });
  await tab.useClient({ defaults: { retry: false, fallback: [{ url: '/spare' }, { json: 'last' }] } });
  const call = await tab.startJson('/down');
  await arrived(server, '/spare');
  await call.abort(REASON);
  assert.deepEqual(await call.result(), { rejected: REASON });
  await hungUp(server, '/spare');
});

scenario('an abort ends an upload half way', async ({ server, tab }) => {
  server.route('/upload', { readRate: 5_000_000 });
  await tab.useClient();
  await tab.run(() => startCall('fetch', '/upload', { method: 'PUT', body: new Uint8Array(40_000_000) }));
  await arrived(server, '/upload');
  await tab.run((reason) => calls[0].controller.abort(reason), REASON);
  assert.deepEqual(await tab.run(() => calls[0].result), { rejected: REASON });
  await hungUp(server, '/upload');
  assert.equal(server.requests('/upload')[0].body, undefined);
});

scenario('an abort after the hand-over ends the body, read whole or streamed', async ({ server, tab }) => {
  server.route('/feed', { endless: 20 });
  await tab.useClient();
  const outcomes = await tab.run(async (reason) => {
    async function abortDuring(read) {
      const controller = new AbortController();
      const reading = read(await api('/feed', { signal: controller.signal }));
      // The link from the signal to the request has to survive a collection.
      await sleep(30);
      globalThis.gc?.();
      await sleep(30);
      controller.abort(reason);
      return reading.then(() => 'finished', describeError);
    }
    return {
      whole: await abortDuring((response) => response.text()),
      streamed: await abortDuring(({ body }) => body.pipeTo(new WritableStream())),
    };
  }, REASON);
  assert.equal(outcomes.whole, REASON);
  // The native stream is handed over, and some engines put their own error in place of the reason.
  assert.ok(outcomes.streamed === REASON || outcomes.streamed.name === 'AbortError');
  await hungUp(server, '/feed', 0);
  await hungUp(server, '/feed', 1);
});

scenario('five searches aborted by their caller leave the breaker closed', async ({ server, tab }) => {
  server.route('/search', [{ hang: true, times: 5 }, {}]);
  await tab.useClient({ defaults: { breaker: { failures: 2 } } });
  await repeat(5, async (index) => {
    const call = await tab.startJson(`/search?q=${index}`);
    await arrived(server, '/search', index + 1);
    await call.abort(REASON);
  });
  has(await tab.json('/search'), { status: 200 });
  assert.deepEqual(await tab.events('breaker'), []);
});
