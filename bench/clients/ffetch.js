import { createClient } from '@fetchkit/ffetch';
import { BREAKER_FAILURES, COOL_DOWN, RETRIES, TOTAL_TIMEOUT } from '../peer-settings.js';
import { readJson } from './fetch.js';

export function create({ breaker, coolDown = COOL_DOWN }) {
  const client = createClient({
    timeout: TOTAL_TIMEOUT,
    retries: RETRIES,
    // Otherwise a call that ends in a 503 counts as a success and closes the breaker.
    throwOnHttpError: true,
    circuit: breaker === false ? undefined : { threshold: BREAKER_FAILURES, reset: coolDown },
  });
  return { response: client, json: (url) => client(url).then(readJson) };
}
