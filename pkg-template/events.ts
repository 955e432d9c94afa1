import type { ErrorCode, Outcome } from './error.js';
import type { Source } from './types.js';

export type BreakerState = 'closed' | 'open' | 'half-open';

interface DependencyEvent<Type extends string> {
  type: Type;
  dependency: string;
}

interface CallScopedEvent<Type extends string> extends DependencyEvent<Type> {
  /** The same in all events of one call. */
  call: number;
  method: string;
  /** Origin and path, without the query. */
  url: string;
}

/** A call has settled. */
export interface CallEvent extends CallScopedEvent<'call'> {
  duration: number;
  attempts: number;
  outcome: Outcome;
  /** Absent if the call rejected. */
  source: Source | undefined;
  status: number | undefined;
  /** The failure, also when a substitute hid it or the call resolved with a 4xx or 5xx. */
  code: ErrorCode | undefined;
  aborted: boolean;
}

/** A request has ended. */
export interface AttemptEvent extends CallScopedEvent<'attempt'> {
  /** 1 for the first. */
  attempt: number;
  duration: number;
  status: number | undefined;
  code: ErrorCode | undefined;
  /** It was called off: the caller gave up, or a hedge won. */
  aborted: boolean;
}

/** A failed attempt will be followed by another. */
export interface RetryEvent extends CallScopedEvent<'retry'> {
  /** The number of the attempt to come. */
  attempt: number;
  delay: number;
  /** Of the attempt that failed. */
  status: number | undefined;
  /** Of the attempt that failed. */
  code: ErrorCode;
}

/** A second copy of a slow read is being sent. */
export interface HedgeEvent extends CallScopedEvent<'hedge'> {
  after: number;
}

/** An attempt was refused before it left the page. */
export interface RefusedEvent extends CallScopedEvent<'refused'> {
  code: 'circuit-open' | 'bulkhead-full' | 'rate-limited' | 'user-changed';
  retryAfter: number | undefined;
}

/** The server asked for a pause, here or in another tab. */
export interface PauseEvent extends DependencyEvent<'pause'> {
  duration: number;
}

/** A breaker has changed state. */
export interface BreakerEvent extends DependencyEvent<'breaker'> {
  state: BreakerState;
  /** When open: milliseconds until the next probe. Absent while isolated. */
  retryAfter: number | undefined;
}

/** A call was answered with a substitute. */
export interface DegradedEvent extends CallScopedEvent<'degraded'> {
  source: 'cache' | 'fallback';
  reason: ErrorCode | 'slow';
}

/** A request that outlasted `stale.after` has renewed the saved copy. */
export interface RefreshEvent extends CallScopedEvent<'refresh'> {
  updatedAt: number;
}

/** Why an answer was not saved, or storage could not be used. */
export type StorageReason =
  | 'no-store'
  | 'private'
  | 'partial'
  | 'opaque'
  | 'stream'
  | 'too-large'
  | 'incomplete'
  | 'no-user'
  | 'user-changed'
  | 'no-key'
  | 'redirected'
  | 'html'
  | 'full'
  | 'unavailable'
  | 'corrupt'
  | 'hung';

/** A copy was not saved, read or dropped. A failed drop belongs to no call, and its `dependency` is empty. */
export interface StorageEvent extends DependencyEvent<'storage'> {
  reason: StorageReason;
  call: number | undefined;
  method: string | undefined;
  url: string | undefined;
}

export type ResilienceEvent =
  | CallEvent
  | AttemptEvent
  | RetryEvent
  | HedgeEvent
  | RefusedEvent
  | PauseEvent
  | BreakerEvent
  | DegradedEvent
  | RefreshEvent
  | StorageEvent;

/** The events that a subscription to `Type` hears. */
export type EventOf<Type extends ResilienceEvent['type'] | '*'> = Type extends '*'
  ? ResilienceEvent
  : Extract<ResilienceEvent, { type: Type }>;

/** The state of a dependency, and its totals since it was first seen. */
export interface DependencySnapshot {
  breaker: BreakerState;
  /** While the breaker is open: milliseconds until the next probe. */
  retryAfter: number | undefined;
  /** Milliseconds left of a pause that the server asked for. */
  pausedFor: number | undefined;
  inFlight: number;
  queued: number;
  /** Milliseconds, over the last 100 answers. */
  latency: { p50: number; p95: number; p99: number } | undefined;
  /** Refused calls too. */
  calls: number;
  /** Requests sent. */
  attempts: number;
  retries: number;
  hedges: number;
  /** Calls answered with a substitute. */
  degraded: number;
  /** Failed calls, those answered with a substitute included. */
  failures: Partial<Record<ErrorCode, number>>;
}
