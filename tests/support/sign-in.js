/** A step that accepts only the renewed token. */
export const needsNewToken = ({ headers }) => (headers.authorization === 'Bearer new' ? {} : { status: 401 });

/** Makes a client that keeps its token where all tabs see it, and renews it at /token. */
export const useExpiredToken = (tab, config = {}) =>
  tab.useClient((config) => {
    async function refresh() {
      const { data } = await api.json('/token', { method: 'POST', policy: { auth: false } });
      localStorage.setItem('token', data);
    }
    return { ...config, auth: { token: async () => localStorage.getItem('token') ?? 'old', refresh } };
  }, config);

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
