/** Why a call failed. */
export type ErrorCode =
  | 'timeout'
  | 'network'
  | 'circuit-open'
  | 'bulkhead-full'
  | 'rate-limited'
  | 'http'
  | 'invalid-body'
  | 'user-changed'
  | 'internal';

/**
 * What became of a request.
 * - `not-sent`: no attempt left the page.
 * - `rejected`: the server refused every attempt.
 * - `accepted`: the server answered 2xx.
 * - `unknown`: an attempt timed out, broke off, got a 5xx, or was redirected to a page or a failure, so it may have taken effect.
 */
export type Outcome = 'not-sent' | 'rejected' | 'accepted' | 'unknown';

/** What a {@link ResilienceError} is made from. */
export type ErrorDetails = Pick<
  ResilienceError,
  'code' | 'outcome' | 'attempts' | 'dependency' | 'retryAfter' | 'response' | 'cause' | 'idempotencyKey'
>;

/** A call that got no usable answer. It is a `TypeError`, so code written for `fetch` catches it too. */
export class ResilienceError extends TypeError {
  override readonly name: 'ResilienceError' = 'ResilienceError';
  declare readonly code: ErrorCode;
  /** Whether a write took effect. Check this before telling a user that it failed. */
  declare readonly outcome: Outcome;
  /** How many requests were sent. */
  declare readonly attempts: number;
  declare readonly dependency: string;
  /** Milliseconds until it is worth trying again, where the server or the breaker has said. */
  declare readonly retryAfter?: number;
  /** The last response, when `code` is `'http'`. */
  declare readonly response?: Response;
  /** The platform's error, or the schema's issues. */
  declare readonly cause?: unknown;
  /** Pass it as `policy.idempotencyKey` to repeat the write safely. */
  declare readonly idempotencyKey?: string;

  constructor(message: string, { cause, ...details }: ErrorDetails) {
    super(message, cause === undefined ? undefined : { cause });
    Object.assign(this, details);
  }
}
