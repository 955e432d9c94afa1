import { get, set } from 'idb-keyval';
import { create as createGuarded } from './ky-cockatiel.js';

export function create(settings) {
  const guarded = createGuarded(settings);
  async function json(url) {
    try {
      const data = await guarded.json(url);
      set(url, data);
      return data;
    } catch (error) {
      return (await get(url)) ?? Promise.reject(error);
    }
  }
  return { json };
}
