import { copyData } from './copy-data.js';
import { type CoreModule, type Engine, RunningEngine } from './engine.js';
import type { DependencySnapshot } from './events.js';
import type { Core } from './generated/client.js';
import type { ClientConfig } from './generated/options.js';
import { type Internals, internals } from './internals.js';
import { isPending, type Loader } from './load.js';
import { isOwnAttempt } from './send.js';
import type { BreakerControl, Client, JsonInit, JsonResult, ResilientInit, ResilientResponse } from './types.js';
import type { UserId } from './values.js';
import { WaitingEngine } from './waiting/engine.js';

/** Without a configuration to check, nothing is loaded until the client is first used. */
export function assemble(load: Loader<CoreModule>, given?: ClientConfig): Client {
  // It is read again later, by a core that is slow to load, an outbox or a review, and the app may have reused it.
  let config: ClientConfig | undefined = copyData(given);
  const callWatchers: Internals['callWatchers'] = new Set();
  let started: Engine | undefined;
  const start = (first: ClientConfig = {}): Engine => {
    const module: CoreModule | Promise<CoreModule> = load();
    return isPending(module)
      ? new WaitingEngine(load, first, callWatchers)
      : new RunningEngine(module, first, callWatchers);
  };
  const engine = (): Engine => {
    started ??= start(config);
    return started;
  };
  if (config !== undefined) engine();
  // Older than this client, so it cannot lead back here.
  const earlierFetch: typeof fetch = globalThis.fetch;

  const call = <Result>(input: RequestInfo | URL, init: RequestInit | undefined, isJson: boolean): Promise<Result> => {
    try {
      return engine().call(input, init, isJson);
    } catch (error: unknown) {
      return Promise.reject(error);
    }
  };
  const client = <Data>(input: RequestInfo | URL, init?: ResilientInit): Promise<ResilientResponse<Data>> =>
    isOwnAttempt(input, init, config?.fetch)
      ? (earlierFetch(input, init) as Promise<ResilientResponse<Data>>)
      : call(input, init, false);

  return Object.assign(client, {
    json: <Data>(input: RequestInfo | URL, init?: JsonInit<Data>): Promise<JsonResult<Data>> => call(input, init, true),
    configure: (next: ClientConfig): void => {
      const kept: ClientConfig = copyData(next);
      engine().configure(kept);
      config = kept;
    },
    on: (type: string, listener: unknown): (() => void) => engine().on(type, listener),
    snapshot: (): Record<string, DependencySnapshot> => engine().snapshot(),
    breaker: (name: string): BreakerControl => ({
      isolate: (): void => engine().setBreaker(name, 'isolate'),
      reset: (): void => engine().setBreaker(name, 'reset'),
    }),
    invalidate: async (pattern?: string): Promise<void> => engine().invalidate(pattern),
    forget: async (user: UserId): Promise<void> => engine().forget(user),
    close: (): void => {
      callWatchers.clear();
      engine().close();
    },
    [internals]: {
      config: (): ClientConfig => config ?? {},
      core: (): Core | undefined => engine().core,
      ready: (): Promise<CoreModule> => engine().ready(),
      callWatchers,
    } satisfies Internals,
  });
}
