import { assert, has, QUICK, scenario, sleep } from '../support/index.js';

scenario('a retried call reports each attempt, the retry and the call', async ({ server, tab }) => {
  server.route('/flaky', [{ status: 500 }, {}]);
  await tab.useClient({ defaults: QUICK });
  await tab.json('/flaky?secret=1', { headers: { 'x-key': 'secret' } });
  await tab.event('call');
  const events = await tab.run(() => events);
  const expected = ['attempt', 'retry', 'attempt', 'call'].map((type) => [type, `${server.origin}/flaky`]);
  assert.deepEqual(
    events.map(({ type, dependency }) => [type, dependency]),
    expected,
  );
  assert.doesNotMatch(JSON.stringify(events), /secret/);
});

scenario('a listener hears only its type, until it unsubscribes', async ({ tab }) => {
  const heard = await tab.run(async () => {
    const heard = [];
    const stop = resilientFetch.on('attempt', ({ type }) => heard.push(type));
    await resilientFetch.json('/api/ping');
    stop();
    await resilientFetch.json('/api/ping');
    return heard;
  });
  assert.deepEqual(heard, ['attempt']);
});

scenario('a listener that throws costs no request and silences no other listener', async ({ tab }) => {
  const seen = await tab.run(async () => {
    const heard = [];
    resilientFetch.on('*', () => {
      throw new Error('A bug in a listener');
    });
    resilientFetch.on('call', ({ type }) => heard.push(type));
    const { status } = await resilientFetch.json('/api/ping');
    await sleep(0);
    // The bug may be reported to the page, as an event listener's would be.
    const otherErrors = uncaught.splice(0).filter((error) => !error.includes('A bug in a listener'));
    return { status, heard, otherErrors };
  });
  assert.deepEqual(seen, { status: 200, heard: ['call'], otherErrors: [] });
});

scenario('a listener may call back into the client', async ({ server, tab }) => {
  server.route('/down', { status: 500 });
  await tab.useClient({ defaults: { retry: false, breaker: { failures: 1 } } });
  const report = await tab.run(async () => {
    const reported = new Promise((resolve) => {
      const stop = api.on('breaker', ({ dependency }) => {
        stop();
        const { breaker } = api.snapshot()[dependency];
        api.breaker(dependency).reset();
        api.configure({});
        resolve(api.json('/api/ping').then(({ status }) => ({ breaker, status })));
      });
    });
    await api('/down');
    return reported;
  });
  assert.deepEqual(report, { breaker: 'open', status: 200 });
});

scenario('snapshot() counts calls by dependency, refused ones too', async ({ server, tab }) => {
  await tab.useClient();
  await tab.json('/api/stats');
  await tab.json('/api/ping');
  await tab.run(() => api.breaker('/api/ping').isolate());
  await tab.json('/api/ping');
  has(await tab.run(() => api.snapshot()), {
    [`${server.origin}/api/stats`]: { breaker: 'closed', calls: 1 },
    [`${server.origin}/api/ping`]: { breaker: 'open', calls: 2 },
  });
});

scenario('an event is built only if someone listens to its type', async ({ tab }) => {
  const built = await tab.run(async () => {
    let count = 0;
    // Both `attempt` and `call` events have a duration.
    Object.defineProperty(Object.prototype, 'duration', { set: () => void count++, configurable: true });
    const [client, built] = [createClient(), []];
    for (const type of [undefined, 'retry', 'call']) {
      if (type) client.on(type, () => {});
      await client.json('/api/ping');
      built.push(count);
    }
    delete Object.prototype.duration;
    return built;
  });
  assert.deepEqual(built, [0, 0, 1]);
});
