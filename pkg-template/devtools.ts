import { checkClient, checkOutbox, Panel } from './devtools/panel.js';
import type { Outbox } from './outbox/types.js';
import type { Client } from './types.js';

/** `<resilience-panel>`. It watches only while it is in a document. */
export interface ResiliencePanel extends HTMLElement {
  /** @throws {TypeError} If it is set to something that is not a client. */
  client: Client | undefined;
  /** @throws {TypeError} If it is set to something that is not an outbox. */
  outbox: Outbox | undefined;
}

declare global {
  interface HTMLElementTagNameMap {
    'resilience-panel': ResiliencePanel;
  }
}

const TAG: 'resilience-panel' = 'resilience-panel';

/** Registers `<resilience-panel>`, for use in markup. On a server, or a second time, it does nothing. */
export function definePanel(): void {
  if (!globalThis.customElements || customElements.get(TAG)) return;
  // Declared here because a server has no HTMLElement to extend.
  class PanelElement extends HTMLElement implements ResiliencePanel {
    readonly #root: ShadowRoot = this.attachShadow({ mode: 'open' });
    #client: Client | undefined;
    #outbox: Outbox | undefined;
    #panel: Panel | undefined;

    get client(): Client | undefined {
      return this.#client;
    }

    set client(client: Client | undefined) {
      if (client === this.#client) return;
      this.#client = checkClient(client);
      this.#restart();
    }

    get outbox(): Outbox | undefined {
      return this.#outbox;
    }

    set outbox(outbox: Outbox | undefined) {
      if (outbox === this.#outbox) return;
      this.#outbox = checkOutbox(outbox);
      this.#restart();
    }

    connectedCallback(): void {
      // A property that was set before the element was defined hides its accessor.
      for (const name of ['client', 'outbox'].filter((name: string): boolean => Object.hasOwn(this, name))) {
        const value: unknown = Reflect.get(this, name);
        Reflect.deleteProperty(this, name);
        Reflect.set(this, name, value);
      }
      this.#restart();
    }

    disconnectedCallback(): void {
      this.#restart();
    }

    #restart(): void {
      this.#panel?.close();
      this.#panel = this.isConnected && this.#client ? new Panel(this.#root, this.#client, this.#outbox) : undefined;
    }
  }
  customElements.define(TAG, PanelElement);
}

/**
 * Makes a panel that shows a client's dependencies, attempts and saved copies, and an outbox's entries.
 * @example document.body.append(createPanel(api, outbox));
 */
export function createPanel(client: Client, outbox?: Outbox): ResiliencePanel {
  definePanel();
  return Object.assign(document.createElement(TAG), { client, outbox });
}
