import type { Core } from '../generated/client.js';
import type { ClientConfig } from '../generated/options.js';
import { type GuardedInit, type Internals, internals, mayLeave } from '../internals.js';
import type { Client } from '../types.js';
import { askUser } from './asking-user.js';
import { OutboxError } from './error.js';
import { type TellOverwrite, watchOverwrites } from './overwrites.js';
import type { OutboxEvent } from './types.js';

/** What the outbox's Rust core calls on this side: `Link` in src/browser/outbox/link.rs. */
export interface Link {
  config: () => ClientConfig;
  /** `plan` and `user` need the client's core, which may still be loading. */
  isReady: () => boolean;
  ready: () => Promise<unknown>;
  plan: (method: string, reference: string, policy: unknown) => unknown[];
  user: () => unknown[];
  send: (url: string, init: RequestInit, guard: (() => boolean) | undefined) => Promise<Response>;
  watchOverwrites: (tell: TellOverwrite) => () => void;
  emit: (event: OutboxEvent) => void;
  error: (...details: ConstructorParameters<typeof OutboxError>) => OutboxError;
}

/** This is the outbox's only way to the client and its core. */
export function createLink(client: Client, emit: Link['emit']): Link {
  const inside: Internals | undefined = (client as { [internals]?: Internals } | undefined)?.[internals];
  if (!inside) throw new TypeError('resilient-fetch: createOutbox() needs a client, as createClient() makes');
  const core = (): Core => inside.core() as Core;
  return {
    config: inside.config,
    isReady: (): boolean => inside.core() !== undefined,
    ready: inside.ready,
    plan: (method: string, reference: string, policy: unknown): unknown[] => core().plan(method, reference, policy),
    user: (): unknown[] => askUser((): unknown[] => core().user()),
    send: (url: string, init: RequestInit, guard: (() => boolean) | undefined): Promise<Response> =>
      client(url, (guard ? { ...init, [mayLeave]: guard } : init) as GuardedInit),
    watchOverwrites: (tell: TellOverwrite): (() => void) => watchOverwrites(client, inside, tell),
    emit,
    error: (...details: ConstructorParameters<typeof OutboxError>): OutboxError => new OutboxError(...details),
  };
}
