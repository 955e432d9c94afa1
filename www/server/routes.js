import { createScript } from './script.js';

/** The scripted routes, keyed by `[METHOD ]path` with an optional trailing `*`. The newest match answers. */
export function createRoutes() {
  const routes = new Map();
  return {
    set(key, steps = {}, { seed = 1, cors } = {}) {
      const [, method, path] = /^(?:([A-Z]+) )?(\/\S*)$/.exec(key) ?? [];
      if (!path) throw new TypeError(`A route is "[METHOD ]/path", not ${JSON.stringify(key)}`);
      const nextStep = createScript([steps].flat(), seed);
      routes.delete(key);
      routes.set(key, { method, path, cors, nextStep });
    },
    find: (method, path) => [...routes.values()].findLast((route) => matches(route, method, path)),
    clear: () => routes.clear(),
  };
}

function matches(route, method, path) {
  if (route.method && route.method !== method) return false;
  return route.path.endsWith('*') ? path.startsWith(route.path.slice(0, -1)) : path === route.path;
}
