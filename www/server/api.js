import { createPayments } from './payments.js';

/** What the server answers when it is healthy. `work` is the time that a script makes a request take. */
export function createApi() {
  const payments = createPayments();
  let statsServed = 0;

  function stats() {
    statsServed += 1;
    return { visitors: 1200 + 7 * statsServed, orders: 84 + statsServed, revenue: 3150 + 38 * statsServed };
  }

  return {
    charges: payments.charges,
    reset: payments.reset,
    async answer(request, work) {
      if (request.method === 'POST' && request.path === '/api/payments') return payments.pay(request, work);
      await work();
      if (request.path === '/api/ping') return { status: 200, json: { pong: true } };
      if (request.path === '/api/stats') return { status: 200, json: stats() };
    },
  };
}
