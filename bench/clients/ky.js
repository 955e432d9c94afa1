import ky from 'ky';
import { ATTEMPT_TIMEOUT, RETRIES, TOTAL_TIMEOUT } from '../peer-settings.js';

export const kyOptions = {
  timeout: ATTEMPT_TIMEOUT,
  totalTimeout: TOTAL_TIMEOUT,
  retry: { limit: RETRIES, jitter: true, retryOnTimeout: true },
};

export function create() {
  const client = ky.create(kyOptions);
  return { response: client, json: (url) => client(url).json() };
}
