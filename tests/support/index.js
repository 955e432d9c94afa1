import assert from 'node:assert/strict';
import { engineName } from './engines.js';
import { until } from './page/until.js';

export { sleep, until } from './page/until.js';
export { onStage, scenario } from './scenario.js';
export { assert };

/** Asserts the listed fields and ignores the rest. */
export const has = assert.partialDeepStrictEqual;

export const failsAs = (result, code, fields = {}) => has(result, { rejected: { code, ...fields } });

/** Test options that skip other engines, saying what they lack. */
export const chromiumOnly = (limit) => ({ skip: engineName !== 'chromium' && limit });

/** A step that keeps its answer back until `release()`. */
export function held(step = {}) {
  const { promise, resolve } = Promise.withResolvers();
  return { step: { ...step, hold: promise }, release: resolve };
}

export const arrived = (server, path, count = 1) => until(() => server.requests(path).length >= count);

export const hungUp = (server, path, index = 0) => until(() => server.requests(path)[index]?.hungUp);

export const sentHeader = (server, path, name) => server.requests(path).map(({ headers }) => headers[name]);

export const assertRequests = (server, path, count) =>
  assert.equal(server.requests(path).length, count, `requests to ${path}`);

/** Runs an action several times, one after the other, and gives its results. */
export async function repeat(times, action) {
  const results = [];
  for (let index = 0; index < times; index += 1) results.push(await action(index));
  return results;
}

/** Retries with no wait to speak of. */
export const QUICK = { retry: { baseDelay: 1 } };

/** Longer than any test, for a limit that must not be what ends a call. */
export const LONG = '10m';
