import type { Settle } from '../crash-guard.js';
import { type CoreModule, type Engine, RunningEngine } from '../engine.js';
import { type ErrorCode, ResilienceError } from '../error.js';
import type { DependencySnapshot } from '../events.js';
import type { Core } from '../generated/client.js';
import type { ClientConfig } from '../generated/options.js';
import type { Internals } from '../internals.js';
import type { Loader } from '../load.js';
import type { ResilientInit } from '../types.js';
import type { UserId } from '../values.js';
import { copyArguments } from './copy.js';
import { longestWait } from './limit.js';

type Step = (engine: RunningEngine) => void;

/** Stands in for a core that is still loading. It keeps what is asked of it, and passes that on in order. */
export class WaitingEngine implements Engine {
  readonly #load: Loader<CoreModule>;
  readonly #callWatchers: Internals['callWatchers'];
  readonly #firstConfig: ClientConfig;
  #config: ClientConfig;
  /** Each with the function that sets it off. */
  readonly #steps: Map<Step, Step> = new Map();
  /** Each ends one caller's wait with an error. */
  readonly #waiters: Set<Settle<unknown>> = new Set();
  #running: RunningEngine | undefined;
  #isLoading: boolean = false;
  #isClosed: boolean = false;
  /** What a wrong configuration would have thrown, had it been checked at once. */
  #mistake: unknown;

  constructor(load: Loader<CoreModule>, config: ClientConfig, callWatchers: Internals['callWatchers']) {
    this.#load = load;
    this.#callWatchers = callWatchers;
    this.#config = this.#firstConfig = config;
    this.#startLoading();
  }

  get core(): Core | undefined {
    return this.#running?.core;
  }

  ready(): Promise<CoreModule> {
    return this.#ask((engine: RunningEngine): Promise<CoreModule> => engine.ready());
  }

  call<Result>(input: RequestInfo | URL, init: ResilientInit | undefined, isJson: boolean): Promise<Result> {
    if (this.#running) return this.#checked(this.#running).call(input, init, isJson);
    const made: number = performance.now();
    const user: unknown = this.#user();
    const [keptInput, keptInit]: [RequestInfo, ResilientInit] = copyArguments(input, init, this.#config?.baseUrl);
    keptInit.signal?.throwIfAborted();
    let send = (engine: RunningEngine): Promise<Result> =>
      engine.call(keptInput, keptInit, isJson, [performance.now() - made, user]);
    for (const { bind } of this.#callWatchers) send = bind?.(send) ?? send;
    return this.#ask(send, longestWait(this.#config, keptInput, keptInit), keptInit.signal);
  }

  configure(config: ClientConfig): void {
    if (this.#running) {
      this.#running.configure(config);
      this.#mistake = undefined;
    } else {
      this.#config = config;
      this.#tell((): void => this.#configureLate(config));
    }
  }

  on(type: string, listener: unknown): () => void {
    let unsubscribe: (() => void) | undefined;
    this.#tell((engine: RunningEngine): void => {
      unsubscribe = engine.on(type, listener);
    });
    return (): void => this.#tell((): void => unsubscribe?.());
  }

  snapshot(): Record<string, DependencySnapshot> {
    return this.#running?.snapshot() ?? {};
  }

  setBreaker(name: string, command: 'isolate' | 'reset'): void {
    this.#tell((engine: RunningEngine): void => engine.setBreaker(name, command));
  }

  invalidate(pattern: string | undefined): Promise<void> {
    return this.#drop((engine: RunningEngine): Promise<void> => engine.invalidate(pattern));
  }

  forget(user: UserId): Promise<void> {
    return this.#drop((engine: RunningEngine): Promise<void> => engine.forget(user));
  }

  close(): void {
    this.#isClosed = true;
    this.#tell((engine: RunningEngine): void => engine.close());
    this.#endWaits(closed);
  }

  /** A step that waits does so on a promise of its own, and so keeps its caller's async context. */
  #tell(step: Step): void {
    if (this.#running) {
      step(this.#running);
    } else {
      new Promise((setOff: Step): void => void this.#steps.set(step, setOff))
        .then((engine: RunningEngine): unknown => this.#steps.delete(step) && step(engine))
        .catch(console.error);
    }
  }

  /** Copies that were meant to go must never be served, so this stays due even when its caller's wait has failed. */
  #drop(drop: (engine: RunningEngine) => Promise<void>): Promise<void> {
    let dropping: Promise<void>;
    this.#tell((engine: RunningEngine): void => {
      dropping = drop(this.#checked(engine));
      dropping.catch((): void => {});
    });
    return this.#ask((): Promise<void> => dropping);
  }

  #ask<Result>(
    ask: (engine: RunningEngine) => Promise<Result>,
    limit: number = longestWait(),
    signal?: AbortSignal | null,
  ): Promise<Result> {
    return new Promise((resolve: Settle<Promise<Result>>, reject: Settle<unknown>): void => {
      if (this.#isClosed && !this.#running) throw closed();
      const stopWaiting = (): void => {
        this.#steps.delete(step);
        this.#waiters.delete(fail);
        clearTimeout(timer);
        signal?.removeEventListener('abort', abort);
      };
      const fail = (error: unknown): void => {
        stopWaiting();
        reject(error);
      };
      const step = (engine: RunningEngine): void => {
        stopWaiting();
        if (this.#mistake) reject(this.#mistake);
        else resolve(ask(engine));
      };
      const abort = (): void => fail(signal?.reason);
      const expire = (): void => fail(notSent('timeout', `was still loading after ${limit} ms (timeout.total)`));
      const timer: number = setTimeout(expire, limit);
      signal?.addEventListener('abort', abort);
      this.#waiters.add(fail);
      this.#tell(step);
      this.#startLoading();
    });
  }

  #endWaits(error: () => unknown): void {
    for (const fail of this.#waiters) fail(error());
  }

  async #startLoading(): Promise<void> {
    if (this.#isLoading) return;
    this.#isLoading = true;
    try {
      this.#takeOver(await this.#load());
    } catch (cause: unknown) {
      this.#isLoading = false;
      this.#endWaits((): unknown => notSent('network', 'could not be loaded. The next call tries again', cause));
    }
  }

  #takeOver(module: CoreModule): void {
    try {
      this.#running = new RunningEngine(module, this.#firstConfig, this.#callWatchers);
    } catch (mistake: unknown) {
      this.#mistake = mistake;
      this.#running = new RunningEngine(module, {}, this.#callWatchers);
    }
    for (const setOff of this.#steps.values()) setOff(this.#running);
  }

  #configureLate(config: ClientConfig): void {
    try {
      this.configure(config);
    } catch (mistake: unknown) {
      this.#mistake = mistake;
    }
  }

  #checked(engine: RunningEngine): RunningEngine {
    if (this.#mistake) throw this.#mistake;
    return engine;
  }

  #user(): unknown {
    try {
      return this.#config.user?.call(undefined);
    } catch {
      // Nobody, as in the core, which also reports it.
      return undefined;
    }
  }
}

function closed(): DOMException {
  return new DOMException('The client was closed', 'AbortError');
}

function notSent(code: ErrorCode, problem: string, cause?: unknown): ResilienceError {
  const message: string = `resilient-fetch: nothing was sent, because the file with its core ${problem}`;
  return new ResilienceError(message, { code, outcome: 'not-sent', attempts: 0, dependency: '', cause });
}
