import type { OutboxEntry } from './types.js';

/**
 * From the outbox's methods:
 * - `storage-full`, `storage-unavailable`: IndexedDB failed, and nothing was changed.
 * - `limit`: `maxEntries` or `maxBytes` is reached.
 * - `no-user`: nobody is signed in, or the user changed while the core was loading.
 * - `not-found`: the current user has no such entry.
 * - `unreadable`: the entry, or the body given to `add()`, cannot be read.
 * - `not-loaded`: its core is a file of its own here, and fetching that failed.
 * - `closed`: the outbox was closed.
 *
 * From `delivered`, besides `closed`:
 * - `rejected`, `unknown`: the entry is kept in that state.
 * - `removed`: the app removed it.
 * - `missed`: it left the outbox while this page could not hear how.
 */
export type OutboxErrorCode =
  | 'storage-full'
  | 'storage-unavailable'
  | 'limit'
  | 'no-user'
  | 'not-found'
  | 'unreadable'
  | 'not-loaded'
  | 'closed'
  | 'rejected'
  | 'unknown'
  | 'removed'
  | 'missed';

/** The outbox could not do what was asked, or an entry was not delivered. */
export class OutboxError extends Error {
  override readonly name: 'OutboxError' = 'OutboxError';
  readonly code: OutboxErrorCode;
  /** With `rejected`, `unknown` and `removed`. */
  readonly entry: OutboxEntry | undefined;

  constructor(message: string, code: OutboxErrorCode, entry?: OutboxEntry, cause?: unknown) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.entry = entry;
  }
}
