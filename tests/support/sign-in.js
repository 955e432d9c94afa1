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
