// Every peer gets the limits that resilient-fetch has by default, as far as it has options for them.
export const RETRIES = 2;
export const ATTEMPT_TIMEOUT = 10_000;
export const TOTAL_TIMEOUT = 30_000;
export const BREAKER_FAILURES = 5;
export const BULKHEAD_LIMIT = 5;
export const BULKHEAD_QUEUE = 10_000;
/** The peers' cool-downs are fixed, so this stands for one that starts at 1 s and grows. */
export const COOL_DOWN = 2000;
