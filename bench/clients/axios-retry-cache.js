import axios from 'axios';
import { setupCache } from 'axios-cache-interceptor';
import axiosRetry, { exponentialDelay } from 'axios-retry';
import { ATTEMPT_TIMEOUT, RETRIES } from '../peer-settings.js';

const DAY = 86_400_000;

export function create({ answerBy }) {
  // The cache answers only when the request fails, so a timeout is the way to get a saved copy in time.
  const client = setupCache(axios.create({ timeout: answerBy ?? ATTEMPT_TIMEOUT }), {
    headerInterpreter: () => ({ cache: 0, stale: DAY }),
    staleIfError: true,
  });
  axiosRetry(client, { retries: RETRIES, retryDelay: exponentialDelay, shouldResetTimeout: true });
  return { json: (url) => client.get(url).then(({ data }) => data) };
}
