import { createOutbox, OutboxError } from '/dist/outbox.js';

const DATABASE = 'resilient-fetch-outbox:default';
const receipts = {};

const described = (promise) =>
  promise.catch(({ name, message, code, entry }) => ({ rejected: { name, message, code, entry } }));

/** Keeps a receipt in the page, and gives the part of it that can travel. */
const keep = (adding) =>
  described(
    adding.then((receipt) => {
      receipts[receipt.id] = receipt;
      return { id: receipt.id, idempotencyKey: receipt.idempotencyKey };
    }),
  );

export function useOutbox(config, options, account) {
  globalThis.account = account;
  const auth = { token: () => globalThis.token };
  useClient({ ...config, auth, user: () => globalThis.account });
  const [outbox, heard] = [createOutbox(api, options), []];
  outbox.on('*', (event) => heard.push(event));
  Object.assign(globalThis, { outbox, heard });
}

/** Runs `action` on the outbox's object stores, as another release might, and gives its request's result. */
function inStores(action) {
  const names = ['queue', 'parked', 'bodies', 'books'];
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(DATABASE);
    opening.onupgradeneeded = () => names.map((name) => opening.result.createObjectStore(name));
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(names, 'readwrite');
      const request = action(Object.fromEntries(names.map((name) => [name, transaction.objectStore(name)])));
      transaction.oncomplete = () => resolve(request?.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

Object.assign(globalThis, { createOutbox, DATABASE, described, inStores, keep, OutboxError, receipts, useOutbox });
