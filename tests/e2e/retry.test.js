import { startServer } from '../../www/server/index.js';
import {
  assert,
  assertRequests,
  chromiumOnly,
  failsAs,
  has,
  hungUp,
  QUICK,
  repeat,
  scenario,
} from '../support/index.js';

const defaults = { retry: { baseDelay: 1, budget: false }, breaker: false };

scenario('only the statuses that may pass are retried', async ({ server, tab }) => {
  await tab.useClient({ defaults });
  const attempts = {};
  for (const status of [400, 401, 403, 404, 408, 409, 410, 422, 429, 500, 501, 502, 503, 504, 505]) {
    server.route(`/s${status}`, { status });
    const result = await tab.fetch(`/s${status}`);
    has(result, { status });
    assertRequests(server, `/s${status}`, result.attempts);
    attempts[result.attempts] = [...(attempts[result.attempts] ?? []), status];
  }
  assert.deepEqual(attempts, { 1: [400, 401, 403, 404, 409, 410, 422, 501, 505], 3: [408, 429, 500, 502, 503, 504] });
});

scenario('only calls that are safe to repeat are retried', async ({ server, tab }) => {
  server.route('/down', { status: 503 });
  await tab.useClient({ defaults });
  const cases = [
    ...['GET', 'HEAD', 'OPTIONS', 'PUT', 'DELETE'].map((method) => [{ method }, 3]),
    ...['POST', 'PATCH'].map((method) => [{ method }, 1]),
    ...['read', 'idempotent', 'idempotencyKey'].map((option) => [{ method: 'POST', policy: { [option]: true } }, 3]),
    [{ method: 'PUT', policy: { idempotent: false } }, 1],
    [{ policy: { retry: false } }, 1],
  ];
  const seen = [];
  for (const [init] of cases) seen.push([init, (await tab.fetch('/down', init)).attempts]);
  assert.deepEqual(seen, cases);
});

scenario('a refused connection is a network error, and is retried', async ({ tab }) => {
  const gone = await startServer();
  await gone.close();
  await tab.useClient({ defaults });
  failsAs(await tab.fetch(`${gone.origin}/api/ping`), 'network', { attempts: 3 });
});

scenario('a failed fetch is retried whatever its message says', async ({ tab }) => {
  await tab.useClient((defaults) => ({ defaults, fetch: () => Promise.reject(new TypeError('Échec')) }), defaults);
  failsAs(await tab.fetch('/api/ping'), 'network', { attempts: 3 });
});

scenario('after three 503s the caller can read the last body', async ({ server, tab }) => {
  server.route(
    '/down',
    [1, 2, 3].map((attempt) => ({ status: 503, json: { attempt } })),
  );
  has(await tab.run(() => settle(resilientFetch('/down'))), { status: 503, text: '{"attempt":3}', attempts: 3 });
});

scenario('a discarded attempt does not keep its connection', async ({ server, tab }) => {
  server.route('/down', [{ status: 503, stall: true }, {}]);
  await tab.useClient({ defaults });
  has(await tab.fetch('/down'), { status: 200 });
  await hungUp(server, '/down');
});

scenario('every attempt sends the same bytes, as they were at the call', async ({ server, tab }) => {
  await tab.useClient({ defaults });
  for (const kind of ['request', 'form', 'params', 'blob']) {
    server.route(`/${kind}`, [{ status: 503 }, { reset: 'before' }, {}]);
    const result = await tab.run((kind) => {
      const form = new FormData();
      form.append('file', new File(['original'], 'a.txt'));
      const params = new URLSearchParams({ note: 'original' });
      const body = { form, params, blob: new Blob(['original']), request: 'original' }[kind];
      const init = { method: 'PUT', body };
      const call = kind === 'request' ? api(new Request('/request', init)) : api(`/${kind}`, init);
      form.set('file', 'changed');
      params.set('note', 'changed');
      return settle(call);
    }, kind);
    has(result, { status: 200, attempts: 3 });
    const [first, ...later] = server
      .requests(`/${kind}`)
      .map(({ headers, body }) => `${headers['content-type']}\n${body}`);
    assert.match(first, /original/);
    assert.deepEqual(later, [first, first]);
  }
});

scenario('a stream body is never sent twice', chromiumOnly('only Chromium uploads streams'), async ({ tab }) => {
  await tab.useClient({ defaults });
  // Chromium streams uploads only over HTTP/2, so here the one attempt fails as a network error.
  const result = await tab.run(() =>
    settle(api('/api/ping', { method: 'PUT', body: new Blob(['once']).stream(), duplex: 'half' })),
  );
  failsAs(result, 'network', { attempts: 1 });
});

scenario('retry.when overrules the table, and undefined leaves it in force', async ({ server, tab }) => {
  const advice = (status, advice) => ({ status, headers: { 'x-advice': advice } });
  server.route('/job', [advice(404, 'again'), advice(503, 'none'), advice(503, 'stop'), {}]);
  await tab.useClient(() => {
    globalThis.asked = [];
    function when({ attempt, status, headers }) {
      asked.push([attempt, status]);
      return { again: true, stop: false }[headers.get('x-advice')];
    }
    return { defaults: { retry: { attempts: 5, baseDelay: 1, when } } };
  });
  has(await tab.fetch('/job'), { status: 503, attempts: 3 });
  assert.deepEqual(await tab.run(() => asked), [
    [1, 404],
    [2, 503],
    [3, 503],
  ]);
});

scenario('retry.when cannot make an unsafe write repeat', async ({ server, tab }) => {
  server.route('/order', { status: 503 });
  await tab.useClient(() => ({ defaults: { retry: { when: () => true } } }));
  has(await tab.fetch('/order', { method: 'POST' }), { attempts: 1 });
});

scenario('the budget stops retries that do not help, and the caller gets the real answer', async ({ server, tab }) => {
  server.route('/overloaded', { status: 503 });
  await tab.useClient({ defaults: { ...QUICK, breaker: false } });
  const results = await repeat(20, () => tab.fetch('/overloaded'));
  has(results[0], { status: 503, attempts: 3 });
  has(results.at(-1), { status: 503, attempts: 1 });
  has(await tab.fetch('/overloaded', { policy: { retry: { budget: false } } }), { attempts: 3 });
});
