import type { OutboxEvent } from './types.js';

type Listener = (event: never) => unknown;
type Subscription = { type: string; listener: Listener };

const TYPES: readonly OutboxEvent['type'][] = [
  'added',
  'delivered',
  'postponed',
  'rejected',
  'unknown',
  'retried',
  'removed',
  'storage',
];

/** The app's subscriptions to one outbox. */
export class Listeners {
  readonly #subscriptions: Set<Subscription> = new Set();

  readonly on = (type: OutboxEvent['type'] | '*', listener: Listener): (() => void) => {
    if (type !== '*' && !TYPES.includes(type)) {
      throw new TypeError(`resilient-fetch: the event type must be '*' or one of: ${TYPES.join(', ')}`);
    }
    if (typeof listener !== 'function') throw new TypeError('resilient-fetch: the listener must be a function');
    const subscription: Subscription = { type, listener };
    this.#subscriptions.add(subscription);
    return (): void => void this.#subscriptions.delete(subscription);
  };

  readonly emit = (event: OutboxEvent): void => {
    for (const { type, listener } of [...this.#subscriptions]) {
      if (type === '*' || type === event.type) void tell(listener, event);
    }
  };

  clear(): void {
    this.#subscriptions.clear();
  }
}

/** Awaited, so that an async listener's failure is reported too. */
async function tell(listener: Listener, event: OutboxEvent): Promise<void> {
  try {
    await listener(event as never);
  } catch (cause: unknown) {
    console.error('resilient-fetch: a listener failed', cause);
  }
}
