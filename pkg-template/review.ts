import type { Core } from './generated/client.js';
import type { ClientConfig } from './generated/options.js';
import { link } from './generated/review.js';
import type { ReviewOptions } from './generated/review-options.js';
import { inlinedWasm } from './generated/review-wasm.js';
import { type Internals, internals } from './internals.js';
import { once, type Started, startInlined } from './load.js';
import type { Review } from './review/types.js';
import type { Client } from './types.js';

export type * from './review/types.js';
export type { ReviewOptions };

type Module = Started<typeof link>;
const load: () => Module = /* @__PURE__ */ once((): Module => startInlined(link, inlinedWasm));

/**
 * Says how each call is protected, what is missing, and what a hang would do. It sends no request.
 * Given a client, it also covers the calls that the client has made, and whether anyone hears its breakers.
 * @throws {TypeError} On a wrong option, naming its path.
 * @example console.log(review(api, { budget: '5s' }).markdown);
 */
export function review(subject: ClientConfig | Client, options: ReviewOptions = {}): Review {
  const live: Internals | undefined = Object(subject)[internals];
  if (!live) return load().review(subject, options, undefined, '', false);
  const core: Core | undefined = live.core();
  return load().review(
    live.config(),
    options,
    (subject as Client).snapshot(),
    core?.sightings() ?? '',
    core?.hearsBreaker() ?? false,
  );
}
