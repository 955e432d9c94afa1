import { createClient } from '/dist/index.js';
import { createOutbox } from '/dist/outbox.js';

const recentlyViewed = ['Steel kettle', 'Tea sampler'];

/** The right-hand side. Everything that it does about failure is declared here. */
export function connectResilient(baseUrl) {
  const api = createClient({
    baseUrl,
    name: baseUrl, // Each start of the demo has new servers, so it gets new storage.
    defaults: {
      timeout: { total: '1.5s', attempt: 600 },
      breaker: { coolDown: '3s', maxCoolDown: '4s' },
    },
    endpoints: {
      // The last good figures. With none saved, a static file.
      'GET /api/stats': {
        stale: { scope: 'public', after: 800 },
        fallback: { url: `${location.origin}/data/stats.json` },
      },
      // A new search calls off the old one, and a slow one is raced by a second request.
      'GET /api/search': { latest: true, hedge: true, fallback: { json: { hits: [] } } },
      'GET /api/for-you': { fallback: () => ({ items: recentlyViewed }) },
      'POST /api/track': { retry: false, fallback: 'discard' },
      // With a key, the server can tell a repeat from a new write, so these are safe to retry.
      'POST /api/payments': { idempotencyKey: true, timeout: { total: '6s', attempt: '5s' } },
      'POST /api/notes': { idempotencyKey: true },
    },
  });
  const outbox = createOutbox(api, { scope: 'public', maxDelay: '3s' });

  return { json: api.json, send: outbox.add, api, outbox };
}
