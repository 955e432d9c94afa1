// node --expose-gc tests/consumer/memory.js [CALLS]
// Calls ever-new URLs, and fails if memory ends more than 1 MB above where it stood after 10,000 calls.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';

const SETTLED_AFTER = 10_000;
const ALLOWED = 1_000_000;
const AT_ONCE = 100;

const calls = Number(process.argv[2] ?? 1_000_000);
assert.ok(calls > SETTLED_AFTER, `The number of calls must be above ${SETTLED_AFTER}`);

const memories = [];
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    memories.push(...Object.values(this.exports).filter((item) => item instanceof WebAssembly.Memory));
  }
};

const root = process.env.RESILIENT_FETCH_PACKAGE ?? join(import.meta.dirname, '../..');
const { createClient, ResilienceError } = await import(pathToFileURL(join(root, 'dist/index.js')));

const LARGE = new Uint8Array(40_000);
const ANSWERS = {
  // So large that the memory for copies is full, and evicting, by the first measurement.
  saved: () => new Response(LARGE),
  down: () => new Response('', { status: 503 }),
  paused: () => new Response('', { status: 429, headers: { 'retry-after': '60' } }),
  broken: () => Promise.reject(new TypeError('Failed to fetch')),
};
const api = createClient({
  baseUrl: 'https://shop.example',
  user: () => 'ann',
  auth: { token: async () => 'abc' },
  fetch: async (url) => ANSWERS[new URL(url).pathname.split('/')[1]]?.() ?? new Response('{"ok":true}'),
  defaults: { retry: { attempts: 2, baseDelay: 0 }, coalesce: true, hedge: true },
  endpoints: {
    '/down/*': { breaker: { failures: 1 }, fallback: { json: 'spare' } },
    '/search/*': { latest: true, rateLimit: { calls: 5, per: '1m' } },
    '/saved/*': { stale: { scope: 'user', storage: 'memory' } },
  },
});
api.on('*', () => {});

// One signal for every call, as an app's own lifetime may be.
const { signal } = new AbortController();
const KINDS = [
  (name) => api.json(`/pages/${name}`, { signal }),
  (name) => api(`https://${name}.example/`, { signal }).then((response) => response.text()),
  (name) => api(`/unread/${name}`),
  (name) => api.json(`/search/${name}?q=${name}`),
  (name) => api.json(`/notes/${name}`, { method: 'PUT', json: name, policy: { idempotencyKey: true } }),
  (name) => api.json(`/down/${name}`),
  (name) => api.json(`/paused/${name}`),
  (name) => api.json(`https://${name}.example/broken`),
  (name) => api(`/saved/${name}`).then((response) => response.arrayBuffer()),
];

let made = 0;
async function measureAfter(count) {
  while (made < count) {
    const batch = Array.from({ length: AT_ONCE }, () => KINDS[made % KINDS.length](`page-${1e9 + made++}`));
    for (const { reason } of await Promise.allSettled(batch)) {
      if (reason && (!(reason instanceof ResilienceError) || reason.code === 'internal')) throw reason;
    }
    // Finalizers run only between tasks.
    if (made % 1000 === 0) await sleep(0);
  }
  for (let round = 0; round < 5; round += 1) {
    globalThis.gc();
    await sleep(10);
  }
  assert.equal(memories.length, 1);
  return { wasm: memories[0].buffer.byteLength, heap: process.memoryUsage().heapUsed };
}

const [before, after] = [await measureAfter(SETTLED_AFTER), await measureAfter(calls)];
api.close();
console.table({ [`after ${SETTLED_AFTER} calls`]: before, [`after ${calls} calls`]: after });
for (const kind of ['wasm', 'heap']) assert.ok(after[kind] - before[kind] <= ALLOWED, `${kind} memory has grown`);
