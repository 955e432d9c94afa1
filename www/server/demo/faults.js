const USUAL = { delay: 40 };
const QUOTA = { requests: 4, window: 5000 };

/** The demo's switches. Each gives the steps for one shop. `switched` resolves when another switch is chosen. */
export const FAULTS = {
  healthy: () => [USUAL],
  outage: () => [{ ...USUAL, status: 503 }],
  'slow-tail': () => [{ chance: 0.25, delay: 4000 }, USUAL],
  flaky: () => [{ ...USUAL, chance: 0.35, status: 500 }, USUAL],
  hang: (switched) => [{ hold: switched }],
  'rate-limit': () => [rateLimit()],
  'lost-reply': () => [loseEveryOtherReply()],
};

function rateLimit() {
  let windowEnd = 0;
  let used = 0;
  return ({ time }) => {
    if (time >= windowEnd) [windowEnd, used] = [time + QUOTA.window, 0];
    used += 1;
    if (used <= QUOTA.requests) return USUAL;
    return { status: 429, headers: { 'retry-after': `${Math.ceil((windowEnd - time) / 1000)}` } };
  };
}

function loseEveryOtherReply() {
  const lostLast = new Set();
  return ({ method, path }) => {
    if (method === 'GET' || lostLast.delete(path)) return USUAL;
    lostLast.add(path);
    return { ...USUAL, reset: 'after' };
  };
}
