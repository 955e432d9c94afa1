import { bulkhead, ConsecutiveBreaker, circuitBreaker, handleAll, noop, wrap } from 'cockatiel';
import ky from 'ky';
import { BREAKER_FAILURES, BULKHEAD_LIMIT, BULKHEAD_QUEUE, COOL_DOWN } from '../peer-settings.js';
import { kyOptions } from './ky.js';

// ky keeps the retries, since it honours Retry-After. cockatiel guards each attempt, so its breaker opens soonest.
export function create({ breaker, coolDown = COOL_DOWN }) {
  const failures = handleAll.orWhenResult(({ status }) => status >= 500 || status === 429);
  const policy = wrap(
    breaker === false
      ? noop
      : circuitBreaker(failures, { halfOpenAfter: coolDown, breaker: new ConsecutiveBreaker(BREAKER_FAILURES) }),
    bulkhead(BULKHEAD_LIMIT, BULKHEAD_QUEUE),
  );
  const client = ky.create({
    ...kyOptions,
    fetch: (request, init) => policy.execute(() => fetch(request, init), request.signal),
  });
  return { response: client, json: (url) => client(url).json() };
}
