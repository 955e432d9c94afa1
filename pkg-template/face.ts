import type { Bytes, ReadBody } from './body-guard.js';
import type { Settle } from './crash-guard.js';
import type { CoreModule } from './engine.js';
import { type ErrorDetails, ResilienceError } from './error.js';
import { Rejection } from './rejection.js';
import { handOver } from './response.js';
import { send } from './send.js';

/**
 * What the Rust core calls on this side: `Face` in src/browser/face.rs.
 * The core holds it, so it must not refer to a client, or that could never be collected.
 */
export function createFace({ Core, guard }: CoreModule): object {
  const face: object = {
    send,
    handOver: handOver.bind(undefined, read),
    error: (message: string, details: ErrorDetails): ResilienceError => new ResilienceError(message, details),
    rejection: (message: string, details: ErrorDetails): Rejection => new Rejection(message, details),
  };
  function read(...[reader, whole, idle, facts]: Parameters<ReadBody>): ReturnType<ReadBody> {
    return guard.promise((resolve: Settle<Bytes | undefined>, reject: Settle<unknown>): void =>
      Core.read(face, reader, whole, idle, facts, resolve, reject),
    );
  }
  return face;
}
