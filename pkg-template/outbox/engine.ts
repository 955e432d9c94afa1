import type { Settle } from '../crash-guard.js';
import type { ClientConfig, OutboxOptions } from '../generated/options.js';
import type { link as glue, OutboxCore } from '../generated/outbox.js';
import { isPending, type Loader, type Started } from '../load.js';
import { refuseWithinUser } from './asking-user.js';
import { OutboxError } from './error.js';
import type { Link } from './link.js';

export type OutboxModule = Started<typeof glue>;
type Running = { core: OutboxCore; guard: OutboxModule['guard'] };
type Waiter = { proceed: (running: Running) => void; reject: Settle<unknown> };

const LOAD_AGAIN_AFTER: number = 15_000;

/** The outbox's core. Where it or the client's has to be fetched first, what is asked of it waits, in order. */
export class Engine {
  readonly #load: Loader<OutboxModule>;
  readonly #link: Link;
  readonly #options: OutboxOptions;
  /** As it was at first, so that which entries are opened does not depend on how long loading takes. */
  readonly #config: ClientConfig;
  readonly #waiters: Waiter[] = [];
  #running: Running | undefined;
  #isLoading: boolean = false;
  #isClosed: boolean = false;
  #timer: number | undefined;

  constructor(load: Loader<OutboxModule>, link: Link, options: OutboxOptions) {
    this.#load = load;
    this.#link = link;
    this.#options = options;
    this.#config = link.config();
    const module: OutboxModule | Promise<OutboxModule> = load();
    if (!isPending(module) && link.isReady()) this.#start(module);
    else this.#startLater();
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** The promise is also rejected if the core crashes. */
  ask<Result>(ask: (core: OutboxCore) => Promise<Result>): Promise<Result> {
    return new Promise((resolve: Settle<Promise<Result>>, reject: Settle<unknown>): void => {
      refuseWithinUser();
      const proceed = ({ core, guard }: Running): void =>
        resolve(
          guard.promise((succeed: Settle<Result>, fail: Settle<unknown>): void => void ask(core).then(succeed, fail)),
        );
      if (this.#running) {
        proceed(this.#running);
      } else if (this.#isClosed) {
        reject(closed());
      } else {
        this.#waiters.push({ proceed, reject });
        this.#startLater();
      }
    });
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#running?.core.close();
    this.#endWaits(closed());
  }

  #start({ OutboxCore, guard }: OutboxModule): void {
    const { name, baseUrl, user }: ClientConfig = this.#config;
    this.#running = { core: new OutboxCore(this.#link, this.#options, name, baseUrl, user !== undefined), guard };
    for (const { proceed } of this.#waiters.splice(0)) proceed(this.#running);
  }

  async #startLater(): Promise<void> {
    if (this.#isLoading) return;
    this.#isLoading = true;
    clearTimeout(this.#timer);
    let module: OutboxModule | undefined;
    try {
      [module] = await Promise.all([this.#load(), this.#link.ready()]);
      if (!this.#isClosed) this.#start(module);
    } catch (cause: unknown) {
      if (module) {
        // A wrong option, which createOutbox() would have thrown.
        console.error(cause);
        this.#endWaits(cause);
      } else if (!this.#isClosed) {
        this.#endWaits(
          new OutboxError(
            'The file with the core could not be loaded, so the outbox changed nothing',
            'not-loaded',
            undefined,
            cause,
          ),
        );
        // Stored writes are due to be sent whether or not the app asks for anything.
        this.#timer = setTimeout((): Promise<void> => this.#startLater(), LOAD_AGAIN_AFTER);
      }
    }
    this.#isLoading = false;
  }

  #endWaits(error: unknown): void {
    for (const { reject } of this.#waiters.splice(0)) reject(error);
  }
}

function closed(): OutboxError {
  return new OutboxError('The outbox was closed; its entries are kept', 'closed');
}
