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

/** Makes a client whose user is the global `account`. */
export const useAccount = (tab, account, config) =>
  tab.useClient(
    (account, config) => {
      globalThis.account = account;
      return { ...config, user: () => globalThis.account };
    },
    account,
    config,
  );

export const signIn = (tab, account) =>
  tab.run((account) => {
    globalThis.account = account;
  }, account);
