import { fileURLToPath } from 'node:url';
import { bundle } from '../support/bundle.js';
import { assertRequests, has, QUICK, scenario } from '../support/index.js';

const mounts = {
  '/msw.js': await bundle('msw', 'msw/browser'),
  '/mockServiceWorker.js': fileURLToPath(import.meta.resolve('msw/mockServiceWorker.js')),
};

scenario('MSW that starts after the client was made applies its mocks', { mounts }, async ({ server, tab }) => {
  await tab.useClient({ defaults: QUICK });
  has(await tab.json('/api/ping'), { data: { pong: true } });
  await tab.run(async () => {
    const { http, HttpResponse, setupWorker } = await load('/msw.js');
    await setupWorker(
      http.get('/api/ping', () => new HttpResponse(null, { status: 503 }), { once: true }),
      http.get('/api/ping', () => HttpResponse.json('mocked')),
    ).start({ quiet: true });
  });
  has(await tab.json('/api/ping'), { data: 'mocked', attempts: 2 });
  assertRequests(server, '/api/ping', 1);
});

scenario('a global fetch that is replaced after the client was made is used', async ({ tab }) => {
  await tab.useClient();
  await tab.json('/api/ping');
  await tab.run(() => {
    globalThis.fetch = async () => Response.json('mocked');
  });
  has(await tab.json('/api/ping'), { data: 'mocked' });
});
