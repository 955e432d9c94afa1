import axios from 'axios';
import { buildStorage, setupCache } from 'axios-cache-interceptor';
import { del, get, set } from 'idb-keyval';

export function create({ freshFor }) {
  const storage = buildStorage({
    find: (key) => get(key),
    set: (key, value) => set(key, value),
    remove: (key) => del(key),
  });
  const client = setupCache(axios.create(), { storage, ttl: freshFor, interpretHeader: false });
  return { json: (url) => client.get(url).then(({ data }) => data) };
}
