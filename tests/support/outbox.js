export const PAYMENTS = '/api/payments';

/** A client that does not retry, and an outbox that soon does. */
export const KEYED = { defaults: { idempotencyKey: true, retry: false, breaker: false } };
export const EAGER = { baseDelay: 20, maxDelay: 100 };
/** An outbox that tries again only when told to. */
export const PATIENT = { baseDelay: '10m', maxDelay: '10m' };

/**
 * Makes the client `api`, whose user is the global `account`, and the global `outbox`, whose events collect in `heard`.
 * Gives shorthands for using it from Node. A rejection comes back as `{ rejected }`.
 */
export async function useOutbox(realm, { config = KEYED, options = EAGER, account = 'ann' } = {}) {
  await realm.run(
    async (...settings) => {
      if (!globalThis.useOutbox) await load('/page/outbox.js');
      globalThis.useOutbox(...settings);
    },
    config,
    options,
    account,
  );
  const call = (method) => (id) => realm.run((method, id) => described(outbox[method](id)), method, id);
  return {
    /** POSTs `json` as a payment, unless `init` and `path` say otherwise. */
    add: (json, init = {}, path = PAYMENTS) =>
      realm.run((path, init) => keep(outbox.add(path, init)), path, { method: 'POST', json, ...init }),
    retry: (id) => realm.run((id) => keep(outbox.retry(id)), id),
    delivered: ({ id }) => realm.run((id) => described(receipts[id].delivered), id),
    list: call('list'),
    remove: call('remove'),
    flush: call('flush'),
    heard: (type) => realm.run((type) => heard.filter((event) => event.type === type), type),
    event: (type) => realm.run((type) => until(() => heard.find((event) => event.type === type)), type),
    drained: () => realm.run(() => until(async () => (await outbox.list()).length === 0)),
  };
}

export const charged = (server) => server.charges().map(({ body }) => JSON.parse(body));

/** As on an insecure origin. */
export const withoutLocks = (tab) =>
  tab.run(() => {
    delete Navigator.prototype.locks;
  });
