import { join } from 'node:path';
import { stopClock } from '../support/clock.js';
import { assert, failsAs, has, hungUp, QUICK, repeat, scenario, sentHeader } from '../support/index.js';

const modules = join(import.meta.dirname, '../../node_modules');
const mounts = { '/zod/': join(modules, 'zod'), '/valibot/': join(modules, 'valibot/dist') };

scenario('json() resolves with the data, status, headers and resilience fields', async ({ server, tab }) => {
  server.route('/thing', { status: 201, json: { name: 'Zoë ☃' }, headers: { etag: '"7"' } });
  await tab.useClient();
  const expected = { data: { name: 'Zoë ☃' }, status: 201, headers: { etag: '"7"' }, source: 'network', stale: false };
  has(await tab.json('/thing'), expected);
});

scenario('an empty body gives undefined, and null stays null', async ({ server, tab }) => {
  server.route('/thing', [{ status: 204 }, { body: '' }, { body: 'null' }]);
  await tab.useClient();
  const results = await repeat(3, () => tab.json('/thing'));
  assert.deepEqual(
    results.map(({ status, data }) => [status, data]),
    [
      [204, undefined],
      [200, undefined],
      [200, null],
    ],
  );
});

scenario('init.json sends JSON, and keeps a content type that the caller set', async ({ server, tab }) => {
  server.route('/thing');
  await tab.useClient();
  await tab.json('/thing', { method: 'POST', json: { a: ['é'] } });
  await tab.json('/thing', {
    method: 'PATCH',
    json: null,
    headers: { 'content-type': 'application/merge-patch+json' },
  });
  assert.deepEqual(
    server.requests().map(({ body }) => `${body}`),
    ['{"a":["é"]}', 'null'],
  );
  assert.deepEqual(sentHeader(server, '/thing', 'content-type'), ['application/json', 'application/merge-patch+json']);
});

scenario('a status outside 2xx rejects, with a response whose body can be read', async ({ server, tab }) => {
  server.route('/thing', [
    { status: 422, json: { field: 'name' } },
    { status: 503, json: { field: 'none' } },
  ]);
  await tab.useClient({ defaults: QUICK });
  const fail = () =>
    tab.run(() =>
      api.json('/thing').catch(async (error) => ({ ...describeError(error), body: await error.response.json() })),
    );
  has(await fail(), { code: 'http', status: 422, attempts: 1, body: { field: 'name' } });
  has(await fail(), { code: 'http', status: 503, attempts: 3, body: { field: 'none' } });
});

scenario('a cut, stalled or non-JSON body is a failed attempt, and is retried', async ({ server, tab }) => {
  await stopClock(tab);
  await tab.useClient({ defaults: { retry: { baseDelay: 0 }, timeout: { total: false, attempt: false, idle: 300 } } });
  for (const fault of [{ cut: true }, { stall: true }, { body: '<html>Sign in to this network</html>' }]) {
    server.route('/thing', [fault, { json: 'whole' }]);
    const call = await tab.startJson('/thing');
    // Time passes only until the stall is given up on, so the healthy answer cannot be late.
    if (fault.stall) await tab.run(() => until(() => events.some(({ code }) => code === 'timeout') || passTime(300)));
    has(await call.result(), { data: 'whole', attempts: 2 });
  }
  await hungUp(server, '/thing', 2);
});

scenario('a body that is never JSON fails as invalid-body', async ({ server, tab }) => {
  server.route('/thing', { body: '<html>' });
  await tab.useClient({ defaults: QUICK });
  failsAs(await tab.json('/thing'), 'invalid-body', { attempts: 3 });
});

scenario('data is the output of a Zod or Valibot schema, asynchronous too', { mounts }, async ({ server, tab }) => {
  server.route('/thing', { json: { count: '7', extra: true } });
  await tab.useClient();
  const outputs = await tab.run(async () => {
    const [z, v] = await Promise.all([load('/zod/index.js'), load('/valibot/index.mjs')]);
    const schemas = [
      z.object({ count: z.coerce.number() }),
      z.object({ count: z.string().transform(async (text) => Number(text)) }),
      v.object({ count: v.pipe(v.string(), v.transform(Number)) }),
      v.objectAsync({
        count: v.pipeAsync(
          v.string(),
          v.transformAsync(async (text) => Number(text)),
        ),
      }),
    ];
    return Promise.all(schemas.map(async (schema) => (await api.json('/thing', { schema })).data));
  });
  assert.deepEqual(outputs, Array(4).fill({ count: 7 }));
});

const countedJson = (tab) =>
  tab.run(async () => {
    const v = await load('/valibot/index.mjs');
    return settle(api.json('/thing', { schema: v.object({ count: v.number() }) }));
  });

scenario('data that fails its schema is invalid-body, and is not retried', { mounts }, async ({ server, tab }) => {
  server.route('/thing', { json: { count: 'many' } });
  await tab.useClient();
  failsAs(await countedJson(tab), 'invalid-body', { attempts: 1 });
});

scenario('data that fails its schema is not saved, and the good copy answers', { mounts }, async ({ server, tab }) => {
  server.route('/thing', [{ json: { count: 1 } }, { json: { count: 'many' } }, { status: 503 }]);
  await tab.useClient({ defaults: { retry: false, stale: { scope: 'public' } } });
  await countedJson(tab);
  has(await countedJson(tab), { data: { count: 1 }, source: 'cache', error: { code: 'invalid-body' } });
  has(await tab.json('/thing'), { data: { count: 1 }, source: 'cache' });
});

scenario('a saved copy that fails the schema is a miss', { mounts }, async ({ server, tab }) => {
  server.route('/thing', [{ json: { count: 'an older shape' } }, { status: 503 }]);
  await tab.useClient({ defaults: { retry: false, stale: { scope: 'public' } } });
  await tab.json('/thing');
  failsAs(await countedJson(tab), 'http', { status: 503 });
  has(await tab.json('/thing'), { source: 'cache' });
});
