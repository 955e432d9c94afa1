import { type Effect, perform } from './chaos/effect.js';
import { type Faults, link } from './generated/chaos.js';
import type { ChaosOptions, Fault } from './generated/chaos-options.js';
import { inlinedWasm } from './generated/chaos-wasm.js';
import { once, type Started, startInlined } from './load.js';

export type { ChaosOptions, Fault };

/**
 * Faults by endpoint key, written as in a client's `endpoints`. A request meets the first fault that strikes,
 * from the most specific rule to the least, and within a list in order.
 */
export type ChaosRules = Record<string, Fault | readonly Fault[] | undefined>;

/** A `fetch` that injects faults. Its methods work when detached from it. */
export interface ChaosFetch {
  (input: RequestInfo | URL, init?: RequestInit): Promise<Response>;
  /**
   * Replaces the rules and starts all counts afresh. Requests that were already struck carry on as they are.
   * @throws {TypeError} On a wrong option, naming its path. The old rules then stay.
   */
  set: (rules: ChaosRules) => void;
  /** Lets every request through from now on. */
  clear: () => void;
  /** How many requests each rule has struck, by its key. */
  injected: () => Record<string, number>;
}

type Module = Started<typeof link>;
const load: () => Module = /* @__PURE__ */ once((): Module => startInlined(link, inlinedWasm));

/**
 * Makes a `fetch` that fails as the rules say, and passes all other requests on.
 * @param fetch Sends the real requests. Default: the global `fetch` as it is now, so the result can take its place.
 * @throws {TypeError} On a wrong option, naming its path.
 * @example
 * const faulty = chaos({ '/stats': { status: 503, times: 2 }, 'POST /payments': { fail: 'lost-reply', times: 1 } });
 * const api = createClient({ ...config, fetch: faulty });
 */
export function chaos(
  rules: ChaosRules = {},
  fetch: typeof globalThis.fetch = globalThis.fetch,
  options: ChaosOptions = {},
): ChaosFetch {
  if (typeof fetch !== 'function')
    throw new TypeError('resilient-fetch: chaos() takes a fetch function after its rules');
  let faults: Faults = new (load().Faults)(rules, options);
  const set = (next: ChaosRules): void => {
    faults = new (load().Faults)(next, options);
  };
  const faulty = async (input: RequestInfo | URL, init?: RequestInit): Promise<Response> => {
    // Not `instanceof`: under a test runner a Request may come from another realm.
    const request: Partial<Request> = Object(input);
    const signal: AbortSignal | null | undefined = init?.signal === undefined ? request.signal : init.signal;
    signal?.throwIfAborted();
    const method: string = String(init?.method ?? request.method ?? 'GET');
    const effect: Effect | undefined = faults.decide(method, request.url ?? String(input));
    const send = (): Promise<Response> => fetch(input, init);
    return effect ? perform(effect, send, signal ?? undefined) : send();
  };
  return Object.assign(faulty, {
    set,
    clear: (): void => set({}),
    injected: (): Record<string, number> => Object.fromEntries(faults.injected()),
  });
}
