const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Calls `visit` with every object store of this origin. */
async function eachStore(mode, visit) {
  const results = [];
  for (const { name } of await indexedDB.databases()) {
    const database = await finished(indexedDB.open(name));
    for (const store of database.objectStoreNames) {
      results.push(await visit(database.transaction(store, mode).objectStore(store)));
    }
    database.close();
  }
  return results;
}

/** Every key and value in IndexedDB and localStorage as one text, whatever the format of the records. */
export async function storedText() {
  const stores = await eachStore('readonly', (store) =>
    Promise.all([store.getAllKeys(), store.getAll()].map(finished)),
  );
  return textOf([stores, Object.entries(globalThis.localStorage ?? {})]);
}

async function textOf(value) {
  if (value instanceof Blob || value instanceof ArrayBuffer || ArrayBuffer.isView(value)) {
    return new Blob([value]).text();
  }
  if (Object(value) !== value) return String(value);
  return (await Promise.all(Object.values(value).map(textOf))).join('\n');
}

/** Replaces every stored value, keeping its key. */
export async function overwriteStorage(garbage) {
  for (const key of Object.keys(localStorage)) localStorage.setItem(key, garbage);
  await eachStore('readwrite', async (store) => {
    const keys = await finished(store.getAllKeys());
    const put = (key) => (store.keyPath ? store.put({ [store.keyPath]: key, garbage }) : store.put(garbage, key));
    await Promise.all(keys.map(put).map(finished));
  });
}
