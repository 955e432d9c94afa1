import type { CrashGuard, Settle } from './crash-guard.js';
import type { DependencySnapshot } from './events.js';
import { createFace } from './face.js';
import type { Core, link } from './generated/client.js';
import type { ClientConfig } from './generated/options.js';
import type { Internals } from './internals.js';
import type { Started } from './load.js';
import type { UserId } from './values.js';

export type CoreModule = Started<typeof link>;

/** Of a call that had to wait for its core: for how long, and what `user()` gave when it was made. */
export type Earlier = [waited: number, user: unknown];

/** What stands behind a client: its core, or something that waits for that. */
export interface Engine {
  /** Missing while it loads. */
  readonly core: Core | undefined;
  ready(): Promise<CoreModule>;
  call<Result>(input: RequestInfo | URL, init: RequestInit | undefined, isJson: boolean): Promise<Result>;
  configure(config: ClientConfig): void;
  on(type: string, listener: unknown): () => void;
  snapshot(): Record<string, DependencySnapshot>;
  setBreaker(name: string, command: 'isolate' | 'reset'): void;
  invalidate(pattern: string | undefined): Promise<void>;
  forget(user: UserId): Promise<void>;
  close(): void;
}

export class RunningEngine implements Engine {
  readonly core: Core;
  readonly #module: CoreModule;
  readonly #guard: CrashGuard;
  readonly #callWatchers: Internals['callWatchers'];

  constructor(module: CoreModule, config: ClientConfig, callWatchers: Internals['callWatchers']) {
    this.core = new module.Core(createFace(module), config);
    this.#module = module;
    this.#guard = module.guard;
    this.#callWatchers = callWatchers;
  }

  async ready(): Promise<CoreModule> {
    return this.#module;
  }

  call<Result>(
    input: RequestInfo | URL,
    init: RequestInit | undefined,
    isJson: boolean,
    earlier?: Earlier,
  ): Promise<Result> {
    const watch: ((call: number, replacedUrl?: string) => void) | undefined =
      this.#callWatchers.size > 0 ? this.#tellWatchers.bind(this, init, earlier !== undefined) : undefined;
    return this.#guard.promise((resolve: Settle<Result>, reject: Settle<unknown>): void =>
      this.core.call(input, init, isJson, resolve, reject, watch, earlier),
    );
  }

  configure(config: ClientConfig): void {
    this.core.configure(config);
  }

  on(type: string, listener: unknown): () => void {
    const id: number = this.core.subscribe(type, listener);
    return (): void => this.core.unsubscribe(id);
  }

  snapshot(): Record<string, DependencySnapshot> {
    return Object.fromEntries(this.core.snapshot());
  }

  setBreaker(name: string, command: 'isolate' | 'reset'): void {
    this.core[command](name);
  }

  invalidate(pattern: string | undefined): Promise<void> {
    return this.#guard.promise((resolve: Settle<void>): void => this.core.invalidate(pattern, resolve));
  }

  forget(user: UserId): Promise<void> {
    return this.#guard.promise((resolve: Settle<void>): void => this.core.forget(user, resolve));
  }

  close(): void {
    this.core.close();
  }

  #tellWatchers(init: RequestInit | undefined, hasWaited: boolean, call: number, replacedUrl?: string): void {
    for (const { start } of this.#callWatchers) start(call, replacedUrl, init, hasWaited);
  }
}
