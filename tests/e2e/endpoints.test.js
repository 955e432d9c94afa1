import { assert, has, scenario, sentHeader } from '../support/index.js';

scenario('a path joins the path of baseUrl, with or without a leading slash', async ({ server, tab }) => {
  server.route('/v1/*');
  await tab.useClient({ baseUrl: `${server.origin}/v1` });
  for (const input of ['/a', 'a', 'a?b=1', `${server.origin}/api/ping`]) await tab.json(input);
  const sent = server.requests().map(({ path, search }) => path + search);
  assert.deepEqual(sent, ['/v1/a', '/v1/a', '/v1/a?b=1', '/api/ping']);
});

scenario('a rule matches whatever the query, the case of its method or a trailing slash', async ({ server, tab }) => {
  server.route('/repos/*', { status: 503 });
  await tab.useClient({
    defaults: { retry: false, breaker: false },
    endpoints: { 'get|Put /repos/:name/': { retry: { attempts: 2, baseDelay: 1 } } },
  });
  has(await tab.fetch('/repos/a?page=2'), { attempts: 2 });
  has(await tab.fetch('/repos/a/', { method: 'put' }), { attempts: 2 });
  has(await tab.fetch('/repos/a', { method: 'DELETE' }), { attempts: 1 });
  has(await tab.fetch('/repos/a/issues'), { attempts: 1 });
});

scenario(
  'policies merge field by field, from defaults to the most specific rule to the call',
  async ({ server, tab }) => {
    server.route('/shop/*', { status: 418 });
    await tab.useClient({
      defaults: { retry: { statuses: [418], baseDelay: 1, budget: false } },
      endpoints: {
        'GET /shop/cart': { retry: { attempts: 5 } },
        '/shop/*': { retry: { attempts: 2 } },
        '/shop/:page': { retry: { attempts: 4 } },
      },
    });
    has(await tab.fetch('/shop/a/b'), { attempts: 2 });
    has(await tab.fetch('/shop/home'), { attempts: 4 });
    has(await tab.fetch('/shop/cart'), { attempts: 5 });
    has(await tab.fetch('/shop/cart', { policy: { retry: { attempts: 6 } } }), { attempts: 6 });
  },
);

scenario('a dependency is named by its rule, its collapsed path or its option', async ({ server, tab }) => {
  server.route('/v/*', {}, { cors: true });
  await tab.useClient({
    endpoints: { 'GET /v/stats/:repo': {}, [`${server.otherOrigin}/*`]: { dependency: 'partner' } },
  });
  const expected = {
    '/v/stats/acme': `${server.origin}/v/stats/:repo`,
    '/v/orders/42?x=1': `${server.origin}/v/orders/:id`,
    '/v/orders/0b1f6c52-7d0e-4c0b-9a53-6f1f4a1c2d3e/lines': `${server.origin}/v/orders/:id/lines`,
    '/v/commits/9fceb02d0ae598e95dc970b74767f19372d61af8': `${server.origin}/v/commits/:id`,
    [`${server.otherOrigin}/v/anything`]: 'partner',
  };
  for (const [url, dependency] of Object.entries(expected)) has(await tab.json(url), { dependency });
});

scenario("the client's headers reach only its own origin, and the call's headers win", async ({ server, tab }) => {
  server.route('/who', {}, { cors: true });
  await tab.useClient({ headers: { 'X-Tenant': 'acme' } });
  await tab.fetch('/who');
  await tab.fetch('/who', { headers: { 'x-tenant': 'other' } });
  await tab.fetch(`${server.otherOrigin}/who`);
  await tab.fetch(`${server.otherOrigin.replace('http:', '')}/who`);
  assert.deepEqual(sentHeader(server, '/who', 'x-tenant'), ['acme', 'other', undefined, undefined]);
});
