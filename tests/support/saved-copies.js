export const OUTAGE = { status: 503 };

/** A configuration that saves every read and reports the first failure. */
export const saving = (stale = {}) => ({
  defaults: { retry: false, breaker: false, stale: { scope: 'public', ...stale } },
});

/** Fetches `path` once while it answers with `step`, then takes it down. */
export async function answerOnce({ server, tab }, path, step = { json: 'kept' }, init = {}) {
  server.route(path, [step, OUTAGE]);
  return tab.json(path, init);
}
