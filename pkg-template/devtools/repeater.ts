/** Rest lasts this many times as long as the work did, so that a large store is read less often. */
const REST_PER_WORK: number = 4;
const LONGEST_REST: number = 5000;

/** Does some work again and again, never twice at once. */
export class Repeater {
  readonly #work: () => Promise<void> | void;
  readonly #interval: number;
  #timer: number | undefined;
  #isStopped: boolean = false;

  constructor(interval: number, work: () => Promise<void> | void) {
    this.#work = work;
    this.#interval = interval;
    void this.#run();
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
  }

  async #run(): Promise<void> {
    const startedAt: number = performance.now();
    await this.#work();
    const rest: number = Math.max(this.#interval, (performance.now() - startedAt) * REST_PER_WORK);
    if (!this.#isStopped) this.#timer = setTimeout((): Promise<void> => this.#run(), Math.min(rest, LONGEST_REST));
  }
}
