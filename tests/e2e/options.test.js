import { assert, assertRequests, has, scenario, sentHeader } from '../support/index.js';

const rule = (key, pattern) => [{ endpoints: { [key]: {} } }, pattern];
const total = (total) => [{ defaults: { timeout: { total } } }, /defaults\.timeout\.total must be .*'1\.5s'/];
const BAD_CONFIGURATIONS = [
  [{ baseURL: '/api' }, /baseURL.*baseUrl/s],
  [{ defaults: { retries: 3 } }, /defaults\.retries.*retry/s],
  [{ defaults: { retry: { atempts: 3 } } }, /defaults\.retry\.atempts.*attempts/s],
  [{ defaults: { retry: { attempts: 0 } } }, /defaults\.retry\.attempts/],
  [{ defaults: { retry: { attempts: 1.5 } } }, /defaults\.retry\.attempts/],
  [{ defaults: { retry: { jitter: 2 } } }, /defaults\.retry\.jitter/],
  [{ defaults: { timeout: { total: 'soon' } } }, /defaults\.timeout\.total.*ms/s],
  [{ defaults: { timeout: { attempt: -1 } } }, /defaults\.timeout\.attempt/],
  [{ defaults: { breaker: { failureRate: 80 } } }, /defaults\.breaker\.failureRate/],
  [{ defaults: { bulkhead: { limit: 0 } } }, /defaults\.bulkhead\.limit/],
  [{ defaults: { rateLimit: { calls: 5 } } }, /defaults\.rateLimit.*per/s],
  [{ defaults: { idempotencyKey: 'one-key-for-all' } }, /defaults\.idempotencyKey/],
  [{ endpoints: { 'GET /a': { stale: { maxAge: '1h' } } } }, /endpoints.*GET \/a.*stale.*scope/s],
  [{ endpoints: { 'GET /a': { stale: { scope: 'everyone' } } } }, /GET \/a.*stale\.scope.*public/s],
  [{ endpoints: { 'GET /a': { stale: { scope: 'user' } } } }, /GET \/a.*stale.*user/s],
  [{ endpoints: { 'GET /a': { fallback: [{ json: 1 }, { uri: '/b' }] } } }, /GET \/a.*fallback.*1.*uri/s],
  [{ endpoints: { 'GET /a/*/b': {} } }, /GET \/a\/\*\/b/],
  [{ user: 'ann' }, /user.*function/s],
  [{ auth: { token: 'secret' } }, /auth\.token.*function/s],
  // These could mean something else, or would match nothing.
  ...['/users/{id}', '/users/[id]/orders', '/users/<id>'].map((key) => rule(key, /users.*:name/)),
  ...['GET,PUT /a', 'GET PUT /a', 'GET/a', 'GET\u00a0/a', 'shop.example/a'].map((key) => rule(key, /must be like/)),
  ...['ALL /a', 'any /a', '* /a'].map((key) => rule(key, /must be like/)),
  ...['/files/**', '/*.json'].map((key) => rule(key, /whole last segment/)),
  ...['5000', '5 seconds', '5S', '1,5s', '1m30s', '', null].map(total),
  [{ defaults: { retry: { attempts: '3' } } }, /retry\.attempts must be a whole number/],
  [{ defaults: { hedge: 'true' } }, /defaults\.hedge must be/],
  [{ defaults: { 'retry ': false } }, /defaults\.retry {2}is not an option/],
  [{ baseUrl: 'localhost:3000' }, /baseUrl must be a URL/],
];

scenario('createClient refuses a bad option with its path and what is accepted', async ({ tab }) => {
  const refusals = await tab.run(
    (configs) =>
      Promise.all(configs.map((config) => Promise.try(createClient, config).then(() => ({}), describeError))),
    BAD_CONFIGURATIONS.map(([config]) => config),
  );
  const wrong = BAD_CONFIGURATIONS.map(([config, pattern], index) => ({ config, pattern, ...refusals[index] })).filter(
    ({ name, message, pattern }) => name !== 'TypeError' || !pattern.test(message),
  );
  assert.deepEqual(wrong, []);
});

scenario('a bad per-call policy rejects, and nothing is sent', async ({ server, tab }) => {
  await tab.useClient();
  const { rejected } = await tab.fetch('/api/ping', { policy: { timeout: { totl: 5 } } });
  assert.equal(rejected.name, 'TypeError');
  assert.match(rejected.message, /policy\.timeout\.totl.*total/s);
  assertRequests(server, '/api/ping', 0);
});

scenario('a refused configure() leaves the old configuration in force', async ({ server, tab }) => {
  await tab.useClient({ headers: { 'x-version': '1' } });
  await assert.rejects(
    tab.run(() => api.configure({ headers: { 'x-version': '2' }, defaults: { hedge: 'yes' } })),
    /TypeError.*defaults\.hedge/,
  );
  await tab.json('/api/ping');
  assert.deepEqual(sentHeader(server, '/api/ping', 'x-version'), ['1']);
});

scenario('an option set to undefined is left at its default', async ({ server, tab }) => {
  server.route('/down', { status: 503 });
  await tab.useClient(() => ({ baseUrl: undefined, defaults: { retry: { attempts: undefined, baseDelay: 1 } } }));
  has(await tab.run(() => settle(api('/down', { policy: { retry: undefined }, signal: null }))), { attempts: 3 });
});

scenario('options that are cyclic or nested without end are refused, and the client carries on', async ({ tab }) => {
  const { messages, answer } = await tab.run(async () => {
    const [loop, list] = [{}, []];
    loop.retry = loop;
    list.push(list);
    const policies = [loop, { fallback: list }, { fallback: { json: loop } }];
    const client = createClient({});
    const messages = await Promise.all(policies.map((policy) => client('/api/ping', { policy }).catch(String)));
    return { messages, answer: await client.json('/api/ping') };
  });
  const paths = messages.map((message) => message.match(/^TypeError: resilient-fetch: (\S+)/)?.[1]);
  assert.deepEqual(paths, ['policy.retry.retry', 'policy.fallback[0]', 'policy.fallback.json']);
  assert.equal(answer.status, 200);
});
