import { type Internals, internals } from '../internals.js';
import type { Outbox } from '../outbox/types.js';
import type { Client } from '../types.js';
import { listCopies } from './copies.js';
import { Dependencies } from './dependencies.js';
import { button, element, type Tone } from './dom.js';
import { History } from './history.js';
import { copyLine, entryLine, markLine } from './lines.js';
import { type Line, Listing } from './listing.js';
import { Repeater } from './repeater.js';
import { createStyleSheet } from './style.js';
import { SPAN } from './timeline.js';

const REDRAW_INTERVAL: number = 250;
const STORAGE_INTERVAL: number = 1000;
const LEGEND: Record<Tone, string> = {
  good: 'answered',
  bad: 'failed',
  idle: 'refused or aborted',
  warn: 'substitute',
};

export function checkClient(client: Client | undefined): Client | undefined {
  if (!client || Object(client)[internals]) return client;
  throw new TypeError("resilient-fetch: the panel's client must be one that createClient() made");
}

export function checkOutbox(outbox: Outbox | undefined): Outbox | undefined {
  if (!outbox || typeof outbox.list === 'function') return outbox;
  throw new TypeError("resilient-fetch: the panel's outbox must be one that createOutbox() made");
}

/** Fills a shadow root, and keeps it up to date until closed. */
export class Panel {
  readonly #root: ShadowRoot;
  readonly #client: Client;
  readonly #history: History;
  readonly #dependencies: Dependencies;
  readonly #attempts: Listing = new Listing('Latest attempts', 'None yet.');
  readonly #listings: HTMLElement = element('div', 'listings', this.#attempts.node);
  readonly #freeze: HTMLInputElement = Object.assign(document.createElement('input'), { type: 'checkbox' });
  readonly #repeaters: Repeater[] = [];

  constructor(root: ShadowRoot, client: Client, outbox: Outbox | undefined) {
    const inside: Internals = Object(client)[internals];
    this.#root = root;
    this.#client = client;
    this.#history = new History(client);
    this.#dependencies = new Dependencies(client, (): void => this.#redraw());
    root.adoptedStyleSheets = [createStyleSheet()];
    root.replaceChildren(element('div', 'panel', this.#header(), this.#dependencies.node, this.#listings));

    this.#repeat(REDRAW_INTERVAL, (): void => this.#redraw());
    const drop: HTMLElement = button('Drop all', (): Promise<void> => client.invalidate(), 'Drop all saved copies');
    this.#follow(new Listing('Saved copies', 'None saved.', drop), listCopies.bind(undefined, inside), copyLine);
    if (outbox) {
      const send: HTMLElement = button('Send now', (): Promise<unknown> => outbox.flush());
      this.#follow(new Listing('Outbox', 'Nothing is waiting.', send), outbox.list, entryLine);
    }
  }

  close(): void {
    for (const repeater of this.#repeaters) repeater.stop();
    this.#history.close();
    this.#root.replaceChildren();
  }

  #header(): HTMLElement {
    const legend: HTMLElement = element('p', 'legend', `Last ${SPAN / 1000} s:`);
    for (const [tone, meaning] of Object.entries(LEGEND)) legend.append(element('span', tone, meaning));
    const freeze: HTMLElement = element('label', '', this.#freeze, 'Freeze');
    return element('header', '', element('h2', '', 'Dependencies'), legend, freeze);
  }

  #redraw(): void {
    this.#dependencies.show(this.#client.snapshot(), this.#history.marks);
    this.#attempts.show(this.#history.marks.toReversed(), markLine);
  }

  #follow<Item>(listing: Listing, list: () => Promise<Item[]>, describe: (item: Item) => Line): void {
    this.#listings.append(listing.node);
    this.#repeat(STORAGE_INTERVAL, async (): Promise<void> => {
      try {
        listing.show(await list(), describe);
      } catch (error: unknown) {
        listing.showFailure(error);
      }
    });
  }

  /** A panel that is frozen or not displayed does no work. */
  #repeat(interval: number, work: () => Promise<void> | void): void {
    const isLive = (): boolean => !this.#freeze.checked && this.#root.host.checkVisibility();
    this.#repeaters.push(new Repeater(interval, (): Promise<void> | void => (isLive() ? work() : undefined)));
  }
}
