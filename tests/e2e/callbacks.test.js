import { assert, assertRequests, failsAs, has, QUICK, scenario } from '../support/index.js';

// How a call ends when the callback fails, and when it never settles: its source, or its error's code.
// An answer from the server is `ok` here, since `network` is also a code.
const CALLBACKS = {
  user: { fails: 'ok', hangs: ['ok', /user\(\) failed/] },
  token: { fails: 'network', hangs: ['timeout', /waiting for auth\.token\(\)/] },
  refresh: { fails: 'http', hangs: ['http', /auth\.refresh\(\) did not finish/] },
  when: { fails: 'ok', hangs: ['ok', /retry\.when\(\) must give/] },
  fallback: { sound: 'fallback', fails: 'http', hangs: ['http', /fallback did not finish/] },
  schema: { fails: 'invalid-body', hangs: ['timeout', /waiting for its schema/] },
  listener: { fails: 'ok', hangs: ['ok', /^$/] },
  fetch: { fails: 'network', hangs: ['timeout', /timeout\.total/] },
};

for (const [callback, { sound = 'ok', fails, hangs }] of Object.entries(CALLBACKS)) {
  scenario(`whatever ${callback} does, the cause is told and the next call works`, async ({ server, tab }) => {
    const seen = new Set();
    server.route('/down', { status: 503 });
    server.route('/fails-once/*', ({ path, search }) =>
      seen.size < seen.add(search).size ? { status: Number(path.slice(-3)) } : {},
    );
    const results = await tab.run(async (name) => (await load('/page/misbehave.js')).tryEveryFault(name), callback);

    const carriesOn = { next: sound, isHolding: false };
    const failure = { gist: fails, hasCause: true, ...carriesOn };
    has(results, {
      throws: failure,
      throwsText: failure,
      rejects: failure,
      rejectsWithNothing: failure,
      neverSettles: { gist: hangs[0], ...carriesOn },
      callsBack: { gist: sound, hasCalledBack: true, said: '', ...carriesOn },
      closes: { next: 'AbortError', isHolding: false },
    });
    assert.match(results.neverSettles.said, hangs[1]);
    assert.ok([sound, 'AbortError'].includes(results.closes.gist), results.closes.gist);
  });
}

scenario('a token() that fails on a retry is reported, though the caller gets the last answer', async (stage) => {
  stage.server.route('/down', { status: 503 });
  await stage.tab.useClient((defaults) => {
    globalThis.errors = [];
    console.error = (...parts) => errors.push(parts.join(' '));
    const tokens = ['abc'];
    return { defaults, auth: { token: () => tokens.pop() ?? Promise.reject('locked') } };
  }, QUICK);
  failsAs(await stage.tab.json('/down'), 'http', { attempts: 1 });
  assert.match(await stage.tab.run(() => errors.join()), /auth\.token.*locked/);
});

scenario('a fetch option that leads back to its own client sends each attempt once', async ({ server, tab }) => {
  server.route('/flaky', [{ status: 503 }, {}]);
  await tab.useClient((defaults) => ({ defaults, fetch: async (...args) => fetch(...(await args)) }), QUICK);
  const result = await tab.run(() => {
    globalThis.fetch = api;
    return settle(fetch('/flaky'));
  });
  has(result, { status: 200, attempts: 2 });
  assertRequests(server, '/flaky', 2);
});

scenario('a user() that loads the profile through the client is not asked again for that call', async ({ tab }) => {
  await tab.useClient(() => ({
    user() {
      globalThis.profile ??= settle(api.json('/api/stats'));
    },
  }));
  has(await tab.json('/api/ping'), { status: 200 });
  has(await tab.run(() => profile), { status: 200 });
});

scenario('a listener that causes its own event without end is stopped 8 deep', async ({ tab }) => {
  await tab.useClient();
  const warned = await tab.run(() => {
    api.on('breaker', ({ state }) => api.breaker('/a')[state === 'open' ? 'reset' : 'isolate']());
    api.breaker('/a').isolate();
    return warnings;
  });
  assert.match(warned.join(), /listener keeps causing/);
  assert.equal((await tab.events('breaker')).length, 8);
  has(await tab.json('/api/ping'), { status: 200 });
});
