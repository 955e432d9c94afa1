import { createClient, ResilienceError, resilientFetch } from 'resilient-fetch';
import { typeOf } from './exactly.js';

interface Stats {
  stars: number;
}

// A client stands in for fetch, and its answer for a Response.
resilientFetch satisfies typeof fetch;
createClient({ fetch: createClient() }) satisfies typeof fetch;
const response = await resilientFetch<Stats>(new URL('https://shop.example'), { method: 'PUT', body: new FormData() });
response satisfies Response;
typeOf(await response.json()).is<Stats>();
typeOf(response.resilience.source).is<'network' | 'cache' | 'fallback'>();
typeOf(response.resilience.attempts).is<number>();

// json() works detached, and gives the data beside the resilience fields.
const { json } = createClient();
const answer = await json<Stats>('/stats', { method: 'POST', json: { repo: 'acme' } });
typeOf(answer.data).is<Stats>();
typeOf(answer.stale).is<boolean>();
typeOf(answer.status).is<number>();
typeOf(answer.headers).is<Headers>();
typeOf((await json('/stats')).data).is<unknown>();

// The error is a TypeError with a closed set of codes.
declare const error: unknown;
if (error instanceof ResilienceError) {
  error satisfies TypeError;
  typeOf(error.code).is<
    | 'timeout'
    | 'network'
    | 'circuit-open'
    | 'bulkhead-full'
    | 'rate-limited'
    | 'http'
    | 'invalid-body'
    | 'user-changed'
    | 'internal'
  >();
  typeOf(error.outcome).is<'not-sent' | 'rejected' | 'accepted' | 'unknown'>();
}
