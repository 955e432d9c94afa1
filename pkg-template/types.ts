import type { Outcome, ResilienceError } from './error.js';
import type { DependencySnapshot, EventOf, ResilienceEvent } from './events.js';
import type { ClientConfig, Policy } from './generated/options.js';
import type { UserId } from './values.js';

export type Source = 'network' | 'cache' | 'fallback';

/** Where an answer came from. */
export interface Resilience {
  source: Source;
  /** It is a saved copy, served because the network failed or was slow. */
  stale: boolean;
  /** When the answer was received, in milliseconds since 1970. */
  updatedAt: number;
  /** How many requests were sent. */
  attempts: number;
  dependency: string;
  /** The failure that a substitute stands in for. */
  error?: ResilienceError;
  /** Of a write: whether it took effect. A 504 resolves, but says `'unknown'`. */
  outcome?: Outcome;
  /** Of a write that has one. */
  idempotencyKey?: string;
}

/** A real `Response`. Reading its whole body is guarded by `timeout.idle`. */
export interface ResilientResponse<Data = unknown> extends Response {
  readonly resilience: Resilience;
  json(): Promise<Data>;
  clone(): ResilientResponse<Data>;
}

/** What `client.json()` resolves with. */
export interface JsonResult<Data> extends Resilience {
  /** `undefined` if the body was empty. */
  data: Data;
  status: number;
  headers: Headers;
}

/** The policy of one call. */
export interface CallPolicy extends Omit<Policy, 'idempotencyKey'> {
  /** As in any policy, or the key itself: give a failed write's key to repeat that write safely. */
  idempotencyKey?: Policy['idempotencyKey'] | string;
}

export interface ResilientInit extends RequestInit {
  /** Overrides the endpoint's policy for this call. */
  policy?: CallPolicy | undefined;
  /** Sent as the body, with `Content-Type: application/json`. Set `method` too. */
  json?: unknown;
}

/** The part of the Standard Schema interface that we use. Zod, Valibot and ArkType schemas all have it. */
export interface Schema<Output = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => SchemaResult<Output> | Promise<SchemaResult<Output>>;
  };
}

type SchemaResult<Output> =
  { readonly value: Output; readonly issues?: undefined } | { readonly issues: readonly unknown[] };

export interface JsonInit<Data = unknown> extends ResilientInit {
  /** Checks the data, which then has the schema's output type. Data that fails is never saved. */
  schema?: Schema<Data> | undefined;
}

export interface BreakerControl {
  /** Holds the circuit open in this client until `reset()`. */
  isolate: () => void;
  /** Closes the circuit, in every tab. */
  reset: () => void;
}

/** `fetch`, with policies. Its methods work when detached from it. */
export interface Client {
  /**
   * As `fetch`: it resolves at the headers, whatever the status. When retries run out, that is the last response.
   * @throws {ResilienceError} When there is no response and no substitute.
   * @example const response = await api('/cart', { policy: { timeout: { total: '2s' } } });
   */
  <Data = unknown>(input: RequestInfo | URL, init?: ResilientInit): Promise<ResilientResponse<Data>>;

  /**
   * Reads and parses the body inside each attempt, so that a cut, stalled or garbled one is retried.
   * @throws {ResilienceError} Also on a status that is not 2xx, with code `'http'`.
   * @example const { data, stale, updatedAt } = await api.json<Stats>('/stats/acme');
   */
  json: <Data = unknown>(input: RequestInfo | URL, init?: JsonInit<Data>) => Promise<JsonResult<Data>>;

  /**
   * Replaces the whole configuration. Calls in flight and breaker state carry on.
   * @throws {TypeError} On a wrong option, naming its path. The old configuration then stays.
   */
  configure: (config: ClientConfig) => void;

  /**
   * Subscribes to one type of event, or with `'*'` to all. Returns the function that unsubscribes.
   * @example api.on('breaker', ({ dependency, state }) => report(dependency, state));
   */
  on: <Type extends ResilienceEvent['type'] | '*'>(type: Type, listener: (event: EventOf<Type>) => void) => () => void;

  /** The state and totals of each dependency, by name. */
  snapshot: () => Record<string, DependencySnapshot>;

  /**
   * Controls a dependency's breaker. `name` is as in `snapshot()`; a path or an endpoint key stands for the
   * dependency of its calls.
   * @example api.breaker('/stats/:repo').isolate();
   */
  breaker: (name: string) => BreakerControl;

  /**
   * Drops the saved copies that match an endpoint key, or all of them, in every tab.
   * They stop being served at once; the promise resolves when storage has followed.
   */
  invalidate: (pattern?: string) => Promise<void>;

  /** Drops all of one user's saved copies, in every tab. At sign-out, await it before leaving the page. */
  forget: (user: UserId) => Promise<void>;

  /** Aborts the client's calls, and releases its timers, channels and storage handles. Later calls reject. */
  close: () => void;
}
