import type { Outcome } from './error.js';
import type { Resilience } from './types.js';

export type Bytes = Uint8Array<ArrayBuffer>;
type Reader = ReadableStreamDefaultReader<Bytes>;

/** The core's reader, which limits silence. It gives the whole body, or else one chunk and `undefined` at the end. */
export type ReadBody = (reader: Reader, whole: boolean, idle: number, facts: object) => Promise<Bytes | undefined>;

/** Keeps a guard alive for someone who holds only the stream. */
const guardsByStream: WeakMap<ReadableStream, BodyGuard> = /* @__PURE__ */ new WeakMap();

/** A body that nobody reads must not leave a listener on a long-lived signal. */
const abandoned: FinalizationRegistry<() => void> = /* @__PURE__ */ new FinalizationRegistry(
  (unfollow: () => void): void => unfollow(),
);

/** Outside the class, so that these closures hold the guard only weakly. */
function follow(signal: AbortSignal, guard: WeakRef<BodyGuard>): () => void {
  const forward = (): void => guard.deref()?.abort(signal.reason);
  signal.addEventListener('abort', forward);
  return (): void => signal.removeEventListener('abort', forward);
}

/** Watches over a body after its response has been handed over: the caller can still abort it, and it may stall. */
export class BodyGuard {
  readonly resilience: Resilience;
  readonly #read: ReadBody;
  readonly #idle: number;
  readonly #outcome: Outcome;
  readonly #controller: AbortController;
  readonly #signal: AbortSignal | undefined;
  readonly #unfollow: (() => void) | undefined;
  /** The response and its clones, less those read to the end. */
  #unread: number = 0;
  /** The first one, since it brings down every other reader of this body. */
  #failure: unknown;

  constructor(
    response: Response,
    resilience: Resilience,
    outcome: Outcome,
    read: ReadBody,
    idle: number,
    controller: AbortController,
    signal: AbortSignal | undefined,
  ) {
    this.resilience = resilience;
    this.#read = read;
    this.#idle = idle;
    this.#outcome = outcome;
    this.#controller = controller;
    this.#signal = signal;
    if (signal && response.body) {
      this.#unfollow = follow(signal, new WeakRef(this));
      abandoned.register(this, this.#unfollow);
    }
  }

  abort(reason: unknown): void {
    this.#controller.abort(reason);
    this.#unfollow?.();
  }

  /** Takes on one more response that has this body. */
  add(response: Response): void {
    this.#unread++;
    this.stayWith(response);
  }

  stayWith(response: Response): void {
    if (this.#unfollow && response.body) guardsByStream.set(response.body, this);
  }

  async readWhole(stream: ReadableStream<Bytes>): Promise<Bytes> {
    const bytes: Bytes | undefined = await this.#next(stream.getReader(), true);
    if (--this.#unread === 0) this.#unfollow?.();
    return bytes as Bytes;
  }

  /** A stream of the same bytes that limits silence, and that an abort ends even if it has no request of its own. */
  restream(stream: ReadableStream<Bytes>, limitsSilence: boolean): ReadableStream<Bytes> {
    const reader: Reader = stream.getReader();
    const { signal }: AbortController = this.#controller;
    const source: UnderlyingDefaultSource<Bytes> = {
      start: (sink: ReadableStreamDefaultController<Bytes>): void =>
        signal.addEventListener('abort', (): void => {
          sink.error(signal.reason);
          reader.cancel().catch((): void => {});
        }),
      pull: async (sink: ReadableStreamDefaultController<Bytes>): Promise<void> => {
        const chunk: Bytes | undefined = await this.#next(reader, false, limitsSilence ? this.#idle : Infinity);
        if (chunk) sink.enqueue(chunk);
        else sink.close();
      },
      cancel: (reason: unknown): void => this.abort(reason),
    };
    // To read ahead would count silence while nobody is reading.
    return new ReadableStream(source, { highWaterMark: 0 });
  }

  async #next(reader: Reader, whole: boolean, idle: number = this.#idle): Promise<Bytes | undefined> {
    const { attempts, dependency, idempotencyKey }: Resilience = this.resilience;
    try {
      const facts: object = { attempts, dependency, outcome: this.#outcome, ...(idempotencyKey && { idempotencyKey }) };
      const bytes: Bytes | undefined = await this.#read(reader, whole, idle, facts);
      this.#signal?.throwIfAborted();
      return bytes;
    } catch (error: unknown) {
      // Some engines replace the reason of an abort in mid-body.
      this.#failure ??= this.#signal?.aborted ? this.#signal.reason : error;
      this.abort(this.#failure);
      throw this.#failure;
    }
  }
}
