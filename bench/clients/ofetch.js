import { ofetch } from 'ofetch';
import { ATTEMPT_TIMEOUT, RETRIES } from '../peer-settings.js';

export function create() {
  const client = ofetch.create({ retry: RETRIES, retryDelay: 100, timeout: ATTEMPT_TIMEOUT });
  return { response: (url) => client.raw(url, { responseType: 'stream' }), json: client };
}
