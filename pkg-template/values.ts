import type { ErrorCode, ResilienceError } from './error.js';

type Unit = 'ms' | 's' | 'm' | 'h' | 'd';

/** Milliseconds, or text such as `'250ms'`, `'1.5s'`, `'5m'`, `'24h'` or `'7d'`. */
export type Duration = number | `${number}${Unit}` | `${number} ${Unit}`;

/** The id of a user. `7` and `'7'` are the same user. */
export type UserId = string | number | bigint;

/** Returns the id of whoever is signed in now, or nothing. It is called often, and must answer at once. */
export type UserSource = () => UserId | null | undefined;

/** Returns the bearer token, or nothing to send none. */
export type TokenSource = () => string | null | undefined | PromiseLike<string | null | undefined>;

/** Anything that can stand in for `fetch`. */
export type FetchFunction = (input: string | Request, init: RequestInit) => Promise<Response>;

/** A failed attempt, as `retry.when` sees it. */
export interface FailedAttempt {
  /** 1 for the first. */
  attempt: number;
  code: ErrorCode;
  /** Present when `code` is `'http'`. */
  status?: number;
  /** Present when `code` is `'http'`. */
  headers?: Headers;
}

/** Returns `true` to retry, `false` not to, or `undefined` to leave it to the default. */
export type RetryCondition = (outcome: FailedAttempt) => boolean | undefined;

/** The call that a fallback function stands in for. */
export interface FallbackContext {
  url: string;
  method: string;
  /** Aborts when the caller gives up, or the fallback's 3 seconds are over. */
  signal: AbortSignal;
}

/**
 * Returns, or resolves with, a 2xx `Response` or data to answer as JSON.
 * With `undefined`, another status or an error, the next fallback is tried.
 */
export type FallbackFunction = (error: ResilienceError, context: FallbackContext) => unknown;

/** A substitute answer: another URL to GET, fixed data, an empty 204 (`'discard'`), or a function. */
export type Fallback = { url: string; json?: never } | { json: unknown; url?: never } | 'discard' | FallbackFunction;
