import type { DependencySnapshot } from './events.js';
import { createFace, type Settle } from './face.js';
import type { Core } from './generated/client.js';
import type { ClientConfig } from './generated/options.js';
import { type Internals, internals } from './internals.js';
import { isOwnAttempt } from './send.js';
import type { BreakerControl, Client, JsonInit, JsonResult, ResilientInit, ResilientResponse } from './types.js';
import type { UserId } from './values.js';

/** Without a configuration to check, nothing is loaded until the client is first used. */
export function assemble(load: () => typeof Core, config?: ClientConfig): Client {
  let started: Core | undefined;
  const core = (): Core => {
    started ??= new (load())(createFace(load()), config === undefined ? {} : config);
    return started;
  };
  if (config !== undefined) core();
  // Older than this client, so it cannot lead back here.
  const earlierFetch: typeof fetch = globalThis.fetch;
  const callWatchers: Internals['callWatchers'] = new Set();

  const call = <Result>(input: RequestInfo | URL, init: RequestInit | undefined, isJson: boolean): Promise<Result> =>
    new Promise((resolve: Settle<Result>, reject: Settle<unknown>): void => {
      const id: number = core().call(input, init, isJson, resolve, reject);
      for (const watch of callWatchers) watch(id);
    });
  const client = <Data>(input: RequestInfo | URL, init?: ResilientInit): Promise<ResilientResponse<Data>> =>
    isOwnAttempt(input, init)
      ? (earlierFetch(input, init) as Promise<ResilientResponse<Data>>)
      : call(input, init, false);

  return Object.assign(client, {
    json: <Data>(input: RequestInfo | URL, init?: JsonInit<Data>): Promise<JsonResult<Data>> => call(input, init, true),
    configure: (next: ClientConfig): void => {
      core().configure(next);
      config = next;
    },
    on: (type: string, listener: unknown): (() => void) => {
      const id: number = core().subscribe(type, listener);
      return (): void => core().unsubscribe(id);
    },
    snapshot: (): Record<string, DependencySnapshot> => Object.fromEntries(core().snapshot()),
    breaker: (name: string): BreakerControl => ({
      isolate: (): void => core().isolate(name),
      reset: (): void => core().reset(name),
    }),
    invalidate: (pattern?: string): Promise<void> =>
      new Promise((resolve: Settle<void>): void => core().invalidate(pattern, resolve)),
    forget: (user: UserId): Promise<void> => new Promise((resolve: Settle<void>): void => core().forget(user, resolve)),
    close: (): void => {
      callWatchers.clear();
      core().close();
    },
    [internals]: { config: (): ClientConfig => config ?? {}, core, callWatchers } satisfies Internals,
  });
}
