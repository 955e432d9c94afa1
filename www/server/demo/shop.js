import { createApi } from '../api.js';
import { startServer } from '../index.js';
import { createScript } from '../script.js';
import { FAULTS } from './faults.js';

const PRODUCTS = ['Steel kettle', 'Tea sampler', 'Glass teapot', 'Hand grinder', 'Stoneware mug', 'Milk jug'];

/** A fault server with a shop's routes added to its API. */
export async function startShop() {
  const api = createApi();
  const notes = new Map();
  let release;
  let requests = 0;

  const routes = {
    'GET /api/search'({ search }) {
      const query = new URLSearchParams(search).get('q')?.toLowerCase() ?? '';
      return { hits: PRODUCTS.filter((name) => name.toLowerCase().includes(query)).slice(0, 3) };
    },
    'GET /api/for-you': () => ({ items: PRODUCTS.slice(-3) }),
    'POST /api/notes'({ headers, body }) {
      notes.set(headers['idempotency-key'] ?? Symbol('no key'), JSON.parse(body));
      return { saved: true };
    },
  };

  async function answer(request, work) {
    const route = routes[`${request.method} ${request.path}`];
    return (await api.answer(request, work)) ?? (route && { status: 200, json: route(request) });
  }

  // Without keep-alive the browser resends nothing by itself, so every repeat is the page's own doing.
  const server = await startServer({ api: { ...api, answer }, keepAlive: false, keepLog: false });

  function setFault(name) {
    release?.();
    const switched = new Promise((resolve) => {
      release = resolve;
    });
    const nextStep = createScript(FAULTS[name](switched), 1);
    requests = 0;
    function countedStep(request) {
      requests += 1;
      return nextStep(request);
    }
    server.route('/api/*', countedStep, { cors: true });
  }
  setFault('healthy');

  return {
    setFault,
    close: server.close,
    /** What really happened here, whatever the page was told. */
    books: () => ({
      origin: server.origin,
      requests,
      charges: server.charges().map(({ body }) => JSON.parse(body).order),
      notes: [...notes.values()],
    }),
  };
}
