import type { ErrorCode, Outcome } from '../error.js';
import type { JsonInit } from '../types.js';

/**
 * - `pending`: it will be sent, or is being sent.
 * - `rejected`: the server refused it, or the client found it `invalid`. It is kept, and not sent again unasked.
 * - `unknown`: sending it may no longer be safe, and `problem` says why. It is kept, and not sent again unasked.
 */
export type EntryState = 'pending' | 'rejected' | 'unknown';

/**
 * Why an entry is not delivered yet: the code of its last call's error, or one of these.
 * - `redirected`: the answer was a redirect, perhaps to a sign-in page.
 * - `html`: the answer was a 2xx web page, such as a sign-in form.
 * - `superseded`: a newer PUT or DELETE to its URL was made directly, and accepted.
 * - `interrupted`: the call was stopped, as by a change of user, a frozen tab or a direct write to its URL.
 * - `key-expired`: it may have arrived longer ago than `keyLifetime`, or the clock was set back since.
 * - `invalid`: the client no longer accepts its arguments. `body` says why.
 * - `unreadable`: its record is damaged, or from a newer release. Its other fields may be blank.
 */
export type EntryProblem =
  ErrorCode | 'redirected' | 'html' | 'superseded' | 'interrupted' | 'key-expired' | 'invalid' | 'unreadable';

/** A stored write. */
export interface OutboxEntry {
  id: string;
  state: EntryState;
  lane: string;
  method: string;
  url: string;
  /** In milliseconds since 1970. */
  addedAt: number;
  /** The bytes that count towards `maxBytes`. */
  size: number;
  /** Requests sent, by calls that have ended. */
  attempts: number;
  /** Whether it took effect. It is `'unknown'` while a request is on its way, and after one that got no answer. */
  outcome: Outcome;
  idempotencyKey: string | undefined;
  /** After a failed call: when the next is due, in milliseconds since 1970. */
  nextAttemptAt: number | undefined;
  problem: EntryProblem | undefined;
  /** Of the last response, when `problem` is `'http'` or `'html'`. */
  status: number | undefined;
  /** The first 64 KiB of that response, as text. */
  body: string | undefined;
}

export interface OutboxInit<Data = unknown> extends JsonInit<Data> {
  /** Entries of one lane are sent one at a time, in order. Lanes do not wait for each other. Default: `'default'`. */
  lane?: string | undefined;
  /** By default a redirect is not followed and delivers nothing. With `'follow'`, a 2xx behind it is a delivery. */
  redirect?: RequestRedirect;
  /** If it is already aborted, nothing is stored. To call off a stored write, use `remove()`. */
  signal?: AbortSignal | null;
}

/** The server's 2xx answer. */
export interface Delivery<Data = unknown> {
  status: number;
  headers: Headers;
  /** The body as text, or `undefined` if it broke off or was over 1 MiB. */
  body: string | undefined;
  /** The body as JSON, or the schema's output. It is `undefined` if the body is not JSON or fails the schema. */
  data: Data | undefined;
  /** The schema's issues, or why it threw or took over 10 s. The write was delivered all the same. */
  issues?: readonly unknown[];
}

/** Proof that a write is on disk. */
export interface Receipt<Data = unknown> {
  id: string;
  idempotencyKey: string | undefined;
  /**
   * Resolves when any tab has delivered it. It is safe to ignore.
   * @throws {OutboxError} With code `rejected`, `unknown`, `removed`, `missed` or `closed`.
   */
  delivered: Promise<Delivery<Data>>;
}

/** An entry of the current user has changed, in this tab or another. */
export interface EntryEvent<Type extends string> {
  type: Type;
  entry: OutboxEntry;
  /** Of the last response. */
  status: number | undefined;
}

/** This tab could not use IndexedDB. No entry was dropped. */
export interface OutboxStorageEvent {
  type: 'storage';
  reason: 'full' | 'unavailable' | 'hung';
}

export type OutboxEvent =
  | EntryEvent<'added'>
  | EntryEvent<'delivered'>
  | EntryEvent<'postponed'>
  | EntryEvent<'rejected'>
  | EntryEvent<'unknown'>
  | EntryEvent<'retried'>
  | EntryEvent<'removed'>
  | OutboxStorageEvent;

/** The events that a subscription to `Type` hears. */
export type OutboxEventOf<Type extends OutboxEvent['type'] | '*'> = Type extends '*'
  ? OutboxEvent
  : Extract<OutboxEvent, { type: Type }>;

/** Writes that are stored first and sent when they can be. Its methods work when detached from it. */
export interface Outbox {
  /**
   * Stores a write, and resolves once it is on disk. It takes what `client.json()` takes, and a `lane`.
   * @throws {TypeError} If its policy does not say that it is safe to repeat, or it holds a credential or a stream.
   * @throws {OutboxError} If it was not stored.
   * @example const { id, delivered } = await outbox.add('/notes', { method: 'POST', json: note });
   */
  add: <Data = unknown>(input: RequestInfo | URL, init?: OutboxInit<Data>) => Promise<Receipt<Data>>;

  /** The current user's entries, in the order in which they were added. */
  list: () => Promise<OutboxEntry[]>;

  /**
   * An entry's request, body included: to show what is unsent, or to correct what was refused.
   * @example const note = await (await outbox.read(id)).json();
   */
  read: (id: string) => Promise<Request>;

  /**
   * Sends an entry again now, in its old place and with its old key.
   * If it is `'unknown'`, first ask the server whether it took effect.
   */
  retry: (id: string) => Promise<Receipt>;

  /**
   * Deletes an entry and gives it as it was, or `undefined` if it is gone.
   * If its `outcome` is `'unknown'`, the write may have arrived, or may be arriving now.
   */
  remove: (id: string) => Promise<OutboxEntry | undefined>;

  /**
   * Ends any backoff, though not a `Retry-After`, and resolves when each lane is empty or has to wait again.
   * @example const { pending } = await outbox.flush();
   */
  flush: () => Promise<{ pending: number }>;

  /**
   * Subscribes to one type of event, or with `'*'` to all. Returns the function that unsubscribes.
   * @example outbox.on('rejected', ({ entry }) => showRefusal(entry.status, entry.body));
   */
  on: <Type extends OutboxEvent['type'] | '*'>(
    type: Type,
    listener: (event: OutboxEventOf<Type>) => void,
  ) => () => void;

  /** Stops sending from here, and releases its timers, channel and storage. The entries stay. */
  close: () => void;
}
