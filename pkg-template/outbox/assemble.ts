import type { ClientConfig, OutboxOptions } from '../generated/options.js';
import type { OutboxCore } from '../generated/outbox.js';
import type { Loader } from '../load.js';
import type { Client, Schema } from '../types.js';
import { copyArguments } from '../waiting/copy.js';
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

  /** The core takes the arguments and the user at once. Until it is there, that is done here. */
  function store(input: RequestInfo | URL, init: OutboxInit | undefined): Promise<RawReceipt> {
    if (engine.isRunning) return engine.ask((core: OutboxCore): Promise<RawReceipt> => core.add(input, init));
    const { baseUrl, user }: ClientConfig = link.config();
    const kept: [RequestInfo, OutboxInit] = copyArguments(input, init, baseUrl);
    const author = (): unknown => (options.scope === 'public' ? undefined : user?.());
    const before: unknown = author();
    return engine.ask((core: OutboxCore): Promise<RawReceipt> => {
      if (author() !== before) throw new OutboxError('The user changed, so the write was not stored (user)', 'no-user');
      return core.add(...kept);
    });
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
      engine.close();
      listeners.clear();
    },
  };
}
