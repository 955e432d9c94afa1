import { type GuardedInit, mayLeave } from './internals.js';
import type { FetchFunction } from './values.js';

/** Marks the signal of an attempt with the `fetch` option that it was passed to, or `true` for the global. */
const via: unique symbol = /* @__PURE__ */ Symbol.for('resilient-fetch.attempt');
type MarkedSignal = AbortSignal & { [via]?: FetchFunction | true };

/** The input being passed to the global `fetch` at this moment. */
let sending: string | Request | undefined;

/** Sends an attempt. The global is looked up each time, so that mocks installed later apply. */
export function send(custom: FetchFunction | undefined, input: string | Request, init: GuardedInit): Promise<Response> {
  // A guard that says no has aborted the call.
  if (init[mayLeave]?.() === false) return new Promise((): void => {});
  (init.signal as MarkedSignal)[via] = custom ?? true;
  if (custom) return custom(input, init);
  const outer: string | Request | undefined = sending;
  sending = input;
  try {
    return fetch(input, init);
  } finally {
    sending = outer;
  }
}

/**
 * Whether a call is a client's own attempt, come back because `globalThis.fetch`, or its `fetch` option, leads to it.
 * A wrapper in between may replace the signal or may wait before it calls on, so there are two signs.
 */
export function isOwnAttempt(
  input: RequestInfo | URL,
  init: RequestInit | undefined,
  custom: FetchFunction | undefined,
): boolean {
  const mark: MarkedSignal[typeof via] = (init?.signal as MarkedSignal | undefined)?.[via];
  if (mark && (mark === true || mark === custom)) return true;
  return sending !== undefined && addressOf(sending) === addressOf(input);
}

function addressOf(input: RequestInfo | URL): string {
  return (input as Request | undefined)?.url ?? String(input);
}
