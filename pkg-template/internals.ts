import type { CoreModule } from './engine.js';
import type { Core } from './generated/client.js';
import type { ClientConfig } from './generated/options.js';

/** What the package's other entry points may ask of a client. It is not public API. */
export interface Internals {
  /** The configuration in force, as the app wrote it. */
  config: () => ClientConfig;
  /** Missing while it loads, as it may where the wasm is blocked or is a file of its own. */
  core: () => Core | undefined;
  /** Resolves when `core()` is there. After a failure, asking again tries again. */
  ready: () => Promise<CoreModule>;
  callWatchers: Set<CallWatcher>;
}

export interface CallWatcher {
  /** Is given a new call's number while its caller is still on the stack, and before its first event. */
  start: (call: number, replacedUrl: string | undefined, init: GuardedInit | undefined, hasWaited: boolean) => void;
  /** For a call that must wait for the core: makes `work` run later in the context that the caller has now. */
  bind?: <Work>(work: Work) => Work;
}

/** Registered, so that it works across two copies of the package. */
export const internals: unique symbol = /* @__PURE__ */ Symbol.for('resilient-fetch.internals');

/** A member of `init` that is asked at the last moment before each request. */
export const mayLeave: unique symbol = /* @__PURE__ */ Symbol.for('resilient-fetch.mayLeave');
export type GuardedInit = RequestInit & { [mayLeave]?: () => boolean };
