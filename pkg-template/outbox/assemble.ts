import type { ClientConfig, OutboxOptions } from '../generated/options.js';
import type { OutboxCore } from '../generated/outbox.js';
import type { Loader } from '../load.js';
import type { Client, Schema } from '../types.js';
import { copyArguments } from '../waiting/copy.js';
import { askUser } from './asking-user.js';
import { Engine, type OutboxModule } from './engine.js';
import { OutboxError } from './error.js';
import { createLink, type Link } from './link.js';
import { Listeners } from './listeners.js';
import { type RawReceipt, toReceipt } from './receipt.js';
import type { Outbox, OutboxEntry, OutboxInit, Receipt } from './types.js';

export function assemble(load: Loader<OutboxModule>, client: Client, options: OutboxOptions): Outbox {
  const listeners: Listeners = new Listeners();
  const link: Link = createLink(client, listeners.emit);
  const engine: Engine = new Engine(load, link, options);

  const stopWatching: () => void = link.watchOverwrites(
    (url: string, hasWaited: boolean, isAccepted: Promise<boolean>): void => {
      // The direct write is not the outbox's to fail.
      askAsAuthor(async (core: OutboxCore): Promise<void> => core.giveWayTo(url, hasWaited, isAccepted)).catch(
        (): void => {},
      );
    },
  );

  /** The core takes the user at once. Until it is there, that is done here. */
  async function askAsAuthor<Result>(ask: (core: OutboxCore) => Promise<Result>): Promise<Result> {
    if (engine.isRunning) return engine.ask(ask);
    const { user }: ClientConfig = link.config();
    const author = (): unknown => (options.scope === 'public' ? undefined : user && askUser(user));
    const before: unknown = author();
    return engine.ask((core: OutboxCore): Promise<Result> => {
      if (author() !== before) throw new OutboxError('The user changed, so the write was not stored (user)', 'no-user');
      return ask(core);
    });
  }

  function store(input: RequestInfo | URL, init: OutboxInit | undefined): Promise<RawReceipt> {
    const kept: [RequestInfo | URL, OutboxInit | undefined] = engine.isRunning
      ? [input, init]
      : copyArguments(input, init, link.config().baseUrl);
    return askAsAuthor((core: OutboxCore): Promise<RawReceipt> => core.add(...kept));
  }

  function receipt<Data>([id, key, answer]: RawReceipt, schema?: Schema<Data>): Receipt<Data> {
    return toReceipt([id, key, engine.ask((): RawReceipt[2] => answer)], schema);
  }

  return {
    async add<Data>(input: RequestInfo | URL, init?: OutboxInit<Data>): Promise<Receipt<Data>> {
      (init?.signal === undefined ? (input as Request | undefined)?.signal : init.signal)?.throwIfAborted();
      const schema: Schema<Data> | undefined = init?.schema;
      return receipt(await store(input, init), schema);
    },
    list: (): Promise<OutboxEntry[]> => engine.ask((core: OutboxCore): Promise<OutboxEntry[]> => core.list()),
    read: (id: string): Promise<Request> => engine.ask((core: OutboxCore): Promise<Request> => core.read(id)),
    retry: async (id: string): Promise<Receipt> =>
      receipt(await engine.ask((core: OutboxCore): Promise<RawReceipt> => core.retry(id))),
    remove: (id: string): Promise<OutboxEntry | undefined> =>
      engine.ask((core: OutboxCore): Promise<OutboxEntry | undefined> => core.remove(id)),
    flush: async (): Promise<{ pending: number }> => ({
      pending: await engine.ask((core: OutboxCore): Promise<number> => core.flush()),
    }),
    on: listeners.on,
    close(): void {
      stopWatching();
      engine.close();
      listeners.clear();
    },
  };
}
