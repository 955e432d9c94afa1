import { type Outcome, ResilienceError } from './error.js';
import { Rejection } from './rejection.js';

export type Settle<Value> = (value: Value) => void;
type Export = (...args: unknown[]) => unknown;

/**
 * Stands at every way into one wasm module. A trap, or an exception that unwinds through Rust, leaves its state half
 * changed and its tasks never to run again. So the module is given up, and whoever waits for it is told.
 */
export class CrashGuard {
  readonly #waiting: Set<Settle<unknown>> = new Set();
  #crash: { cause: unknown } | undefined;

  /** A promise for `start` to settle, which is rejected if the module crashes first. */
  promise<Value>(start: (resolve: Settle<Value>, reject: Settle<unknown>) => void): Promise<Value> {
    let resolve: Settle<Value>;
    let reject: Settle<unknown>;
    // The core may refuse at once, and a rejection that has no handler yet costs more than all the rest of a call.
    const promise: Promise<Value> = new Promise((onValue: Settle<Value>, onError: Settle<unknown>): void => {
      resolve = onValue;
      reject = onError;
      this.#waiting.add(reject);
    }).catch(Rejection.raise);
    const succeed = (value: Value): void => {
      this.#waiting.delete(reject);
      resolve(value);
    };
    const fail = (error: unknown): void => {
      this.#waiting.delete(reject);
      reject(error);
    };
    try {
      start(succeed, fail);
    } catch (error: unknown) {
      fail(error);
    }
    return promise;
  }

  /** For a method whose caller needs its result. */
  enter(method: Export, ...args: unknown[]): unknown {
    const result: unknown = this.#run(method, args);
    if (this.#crash) throw this.#error('not-sent');
    return result;
  }

  /** For callbacks and clean-up, which after a crash have nothing left to do. */
  tell(callback: Export, ...args: unknown[]): unknown {
    const result: unknown = this.#run(callback, args);
    // A Web Lock is held until its callback's promise settles, and other tabs wait for it.
    const promise: Promise<unknown> | undefined = result as Promise<unknown> | undefined;
    return promise?.then ? this.promise(promise.then.bind(promise)) : result;
  }

  #run(action: Export, args: unknown[]): unknown {
    if (this.#crash) return undefined;
    try {
      return action(...args);
    } catch (cause: unknown) {
      this.#crash ??= { cause };
      for (const reject of this.#waiting) reject(this.#error('unknown'));
      this.#waiting.clear();
      console.error('resilient-fetch: the core has crashed', cause);
      return undefined;
    }
  }

  #error(outcome: Outcome): ResilienceError {
    const advice: string = outcome === 'unknown' ? 'The call may have taken effect' : 'It needs a reload or restart';
    return new ResilienceError(`resilient-fetch: the core has crashed (see cause). ${advice}`, {
      code: 'internal',
      outcome,
      attempts: 0,
      dependency: '',
      ...this.#crash,
    });
  }
}
