import { type ErrorDetails, ResilienceError } from './error.js';

/**
 * An error yet to be made. Made inside the core, its stack would show only wasm, and cost as much as the call.
 * Made on the way to the caller, it shows the caller's own `await`.
 */
export class Rejection {
  readonly #message: string;
  readonly #details: ErrorDetails;

  constructor(message: string, details: ErrorDetails) {
    this.#message = message;
    this.#details = details;
  }

  static raise(reason: unknown): never {
    throw reason instanceof Rejection ? new ResilienceError(reason.#message, reason.#details) : reason;
  }
}
