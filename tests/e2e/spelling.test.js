// Configuration as people write it gives the result of the clean form.
import { assert, scenario } from '../support/index.js';

const KEYS = [
  'PATCH /café/:id',
  'patch /café/:id',
  '  PATCH \t /café/:id  ',
  'put | Patch /café/:id',
  'PATCH /café/:id/',
  'PATCH /caf%C3%A9/:id',
  'PATCH /caf%c3%a9/:id',
  'PATCH /café/:id#top',
  'PATCH /café/*',
  'PATCH HTTPS://Shop.Example:443/v1/café/:id',
];
const BASE_URLS = ['https://shop.example/v1', ' https://shop.example/v1/ ', 'https://SHOP.example:443/v1'];
const PATHS = ['/café/7', 'café/7/', ' /caf%C3%A9/7?a=1', 'https://shop.example/v1/caf%c3%a9/7'];

scenario('a rule applies however its key, the base URL and the call are spelt', async ({ tab }) => {
  const cases = KEYS.flatMap((key) => BASE_URLS.map((baseUrl) => ({ key, baseUrl })));
  const missed = await tab.run(
    async (cases, paths) => {
      const missed = [];
      for (const { key, baseUrl } of cases) {
        const fetch = async () => new Response();
        const client = createClient({ baseUrl, fetch, endpoints: { [key]: { dependency: ' ruled ' } } });
        for (const [index, path] of paths.entries()) {
          const { dependency } = await client.json(path, { method: index % 2 ? 'patch' : 'PATCH' });
          if (dependency !== 'ruled') missed.push({ key, baseUrl, path, dependency });
        }
        client.close();
      }
      return missed;
    },
    cases,
    PATHS,
  );
  assert.deepEqual(missed, []);
});

scenario('a duration means the same however it is spelt', async ({ tab }) => {
  const spellings = [5, '5ms', '5 ms', ' 5ms ', '0.005s', '.005 s'];
  const messages = await tab.run((spellings) => {
    const client = createClient({ fetch: () => new Promise(() => {}), defaults: { retry: false, breaker: false } });
    const timeOut = (total) => client('/a', { policy: { timeout: { total } } }).catch(({ message }) => message);
    return Promise.all(spellings.map(timeOut));
  }, spellings);
  for (const message of messages) assert.match(message, /timed out after 5 ?ms/);
});

scenario('undefined counts as absent at every depth', async ({ server, tab }) => {
  server.route('/down', { status: 503 });
  await tab.useClient(() => ({
    auth: { token: undefined },
    headers: { 'x-absent': undefined },
    endpoints: {
      '/other': undefined,
      '/down': { timeout: { total: undefined }, fallback: { json: 1, url: undefined } },
    },
    defaults: { retry: false, stale: undefined },
  }));
  assert.equal((await tab.json('/down')).data, 1);
  assert.equal(server.requests('/down')[0].headers['x-absent'], undefined);
});
