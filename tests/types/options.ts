import { createClient, resilientFetch } from 'resilient-fetch';

declare const account: { id: string; token: string; renew(): Promise<void> } | undefined;

// Every option compiles in each of its forms.
const api = createClient({
  baseUrl: 'https://shop.example',
  name: 'shop',
  headers: { 'x-app': 'shop' },
  fetch,
  user: () => account?.id,
  auth: { token: () => account?.token, refresh: async () => account?.renew(), origins: ['https://cdn.example'] },
  defaults: {
    timeout: { total: '5s', attempt: 1500, idle: false },
    retry: { attempts: 4, baseDelay: '250ms', maxDelay: '1.5s', jitter: 0.5, budget: false, statuses: [503] },
    breaker: { failures: 3, failureRate: 0.5, minCalls: 10, window: '1m', coolDown: '2s', maxCoolDown: '5m' },
    bulkhead: { limit: 10, queue: 0 },
  },
  endpoints: {
    'GET /stats/:repo': {
      stale: { scope: 'public', maxAge: '7d', freshFor: '1h', after: 0, storage: 'memory', ignoreNoStore: true },
      fallback: [{ url: '/stats.json' }, { json: { stars: 0 } }, () => new Response('{}')],
    },
    'GET /search': { latest: true, hedge: true, coalesce: true, rateLimit: { calls: 5, per: '1s' } },
    'GET /feed': { hedge: { after: '80ms' }, breaker: false, bulkhead: false, auth: false },
    'POST /graphql': { read: true, retry: { when: () => true } },
    'POST /track': { retry: false, fallback: 'discard' },
    'POST /payments': { idempotencyKey: true },
    'POST /orders': { idempotencyKey: { header: 'X-Request-Id', quoted: true } },
    'https://other.example/*': { dependency: 'other', idempotent: true },
  },
});
api('/payments', { method: 'POST', policy: { idempotencyKey: 'order-17' } });
api.configure({ defaults: { retry: false } });
createClient();

// A misspelt option does not compile, at any depth.
// @ts-expect-error
createClient({ baseURL: 'https://shop.example' });
// @ts-expect-error
createClient({ defaults: { retries: 3 } });
// @ts-expect-error
createClient({ endpoints: { '/a': { retry: { attemps: 3 } } } });
// @ts-expect-error
api.configure({ default: {} });
// @ts-expect-error
resilientFetch('/a', { policy: { timeout: { totl: '1s' } } });
// @ts-expect-error
resilientFetch.json('/a', { polcy: {} });

// Nor does a bad duration.
// @ts-expect-error
createClient({ defaults: { timeout: { total: '5 seconds' } } });
// @ts-expect-error
createClient({ defaults: { timeout: { total: '5' } } });
// @ts-expect-error
createClient({ defaults: { timeout: { attempt: true } } });
// @ts-expect-error
createClient({ defaults: { breaker: { coolDown: 'fives' } } });
// @ts-expect-error
createClient({ defaults: { retry: { baseDelay: false } } });

// Nor a word outside an option's choices.
// @ts-expect-error
createClient({ defaults: { stale: { scope: 'private' } } });
// @ts-expect-error
createClient({ defaults: { stale: { scope: 'public', storage: 'cookie' } } });
// @ts-expect-error
createClient({ defaults: { fallback: 'ignore' } });
