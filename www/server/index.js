import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createApi } from './api.js';
import { isPreflight } from './cors.js';
import { exchange } from './exchange.js';
import { serveFile } from './files.js';
import { createRoutes } from './routes.js';

const checkout = join(import.meta.dirname, '../..');

/** The packed build under `npm test`, and otherwise the checkout's. */
export const dist = join(process.env.RESILIENT_FETCH_PACKAGE ?? checkout, 'dist');

/**
 * Starts an HTTP/1.1 server on loopback that fails on request. `README.md` in this folder lists the faults.
 *
 * @param {object} [options]
 * @param {number} [options.port] Any free port by default.
 * @param {boolean} [options.keepAlive] Browsers silently resend a request when a reused connection drops.
 *   `false` gives each request its own connection, so the log holds exactly what the page sent.
 * @param {Record<string, string>} [options.mounts] More files or folders to serve, by URL prefix.
 * @param {object} [options.api] What answers when no fault does, in the shape that `createApi` gives.
 * @param {boolean} [options.keepLog] `false` keeps no requests, for a server that runs for hours.
 */
export async function startServer({ port = 0, keepAlive = true, mounts = {}, api = createApi(), keepLog = true } = {}) {
  const files = {
    ...mounts,
    '/dist/': dist,
    '/': join(checkout, 'www'),
  };
  const routes = createRoutes();
  const log = [];

  async function dispatch(request, response) {
    const url = new URL(`http://${request.headers.host}${request.url}`);
    // Another name here means that a foreign site has pointed its DNS at loopback.
    if (!['127.0.0.1', 'localhost'].includes(url.hostname)) return response.writeHead(421).end();
    if (!keepAlive) response.setHeader('connection', 'close');
    const method = isPreflight(request) ? request.headers['access-control-request-method'] : request.method;
    const route = routes.find(method, url.pathname);
    if (!route && !url.pathname.startsWith('/api/')) return serveFile(response, url.pathname, files);
    return exchange({ request, response, url, route, api, log: keepLog ? log : [] });
  }

  function handle(request, response) {
    dispatch(request, response).catch((error) => {
      if (response.destroyed) return;
      console.error(`${request.method} ${request.url}:`, error);
      response.destroy();
    });
  }

  const listeners = [await listen(port, handle), await listen(0, handle)];
  const [origin, otherOrigin] = listeners.map((listener) => `http://127.0.0.1:${listener.address().port}`);

  return {
    origin,
    otherOrigin,
    route: routes.set,
    charges: api.charges,
    requests: (path) => log.filter((entry) => path === undefined || entry.path === path),
    reset() {
      routes.clear();
      api.reset();
      log.length = 0;
    },
    async close() {
      await Promise.all(listeners.map(stop));
    },
  };
}

async function listen(port, handle) {
  const listener = createServer({ keepAliveTimeout: 60_000 }, handle).listen(port, '127.0.0.1');
  await once(listener, 'listening');
  return listener;
}

function stop(listener) {
  return new Promise((resolve) => {
    listener.close(resolve);
    listener.closeAllConnections();
  });
}
