import type { Core } from './generated/client.js';
import type { ClientConfig } from './generated/options.js';

/** What the package's other entry points may ask of a client. It is not public API. */
export interface Internals {
  /** The configuration in force, as the app wrote it. */
  config: () => ClientConfig;
  core: () => Core;
}

/** Registered, so that it works across two copies of the package. */
export const internals: unique symbol = /* @__PURE__ */ Symbol.for('resilient-fetch.internals');
