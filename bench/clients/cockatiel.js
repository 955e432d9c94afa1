import {
  bulkhead,
  ConsecutiveBreaker,
  circuitBreaker,
  ExponentialBackoff,
  handleAll,
  handleWhen,
  isBrokenCircuitError,
  retry,
  TimeoutStrategy,
  timeout,
  wrap,
} from 'cockatiel';
import {
  ATTEMPT_TIMEOUT,
  BREAKER_FAILURES,
  BULKHEAD_LIMIT,
  BULKHEAD_QUEUE,
  COOL_DOWN,
  RETRIES,
  TOTAL_TIMEOUT,
} from '../peer-settings.js';
import { readJson } from './fetch.js';

export function create({ coolDown = COOL_DOWN }) {
  // An abort on return would cut off the body of the Response just returned.
  const limit = (duration) => timeout(duration, { strategy: TimeoutStrategy.Cooperative, abortOnReturn: false });
  const policy = wrap(
    limit(TOTAL_TIMEOUT),
    retry(
      handleWhen((error) => !isBrokenCircuitError(error)),
      { maxAttempts: RETRIES, backoff: new ExponentialBackoff() },
    ),
    circuitBreaker(handleAll, { halfOpenAfter: coolDown, breaker: new ConsecutiveBreaker(BREAKER_FAILURES) }),
    bulkhead(BULKHEAD_LIMIT, BULKHEAD_QUEUE),
    limit(ATTEMPT_TIMEOUT),
  );
  return {
    response: (url) => policy.execute(({ signal }) => fetch(url, { signal })),
    json: (url) => policy.execute(({ signal }) => fetch(url, { signal }).then(readJson)),
  };
}
