import { FAULTS } from './faults.js';
import { startShop } from './shop.js';

/**
 * Starts a shop for each side of the demo, and gives `server` the routes by which the page breaks and watches them.
 * Each shop has an origin of its own, so that requests which hang on one side take no connection from the other.
 */
export async function addDemo(server) {
  const shops = { plain: await startShop(), resilient: await startShop() };
  let fault = 'healthy';

  for (const name of Object.keys(FAULTS)) {
    server.route(`PUT /demo/fault/${name}`, () => {
      fault = name;
      for (const shop of Object.values(shops)) shop.setFault(name);
      return { status: 204 };
    });
  }
  server.route('GET /demo/state', () => ({
    json: { fault, plain: shops.plain.books(), resilient: shops.resilient.books() },
  }));

  return { shops, close: () => Promise.all(Object.values(shops).map((shop) => shop.close())) };
}
