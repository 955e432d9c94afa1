import { assert, has, scenario } from '../support/index.js';

const reviewOfClient = (tab) => tab.run(async () => (await load('/dist/review.js')).review(api));
const callsWith = ({ gaps }, check) => gaps.find((gap) => gap.check === check)?.calls;

scenario('the review of a client covers the calls that it has made, with no query', async ({ server, tab }) => {
  server.route('/v1/*', {});
  await tab.useClient({ name: 'shop', baseUrl: '/v1', endpoints: { 'GET /cart/:cart': { fallback: { json: [] } } } });
  await tab.json('/cart/mine');
  await tab.json('/orders/17?token=secret');
  await tab.json('/orders/18');
  await tab.json('/orders/18', { method: 'POST' });
  await tab.json('/pay', { method: 'POST', policy: { idempotencyKey: true } });
  const review = await reviewOfClient(tab);
  assert.deepEqual(
    review.rows.map(({ call, basis }) => `${basis}: ${call}`),
    [
      'rule: GET /cart/:cart',
      'seen: GET /orders/:id',
      'seen: POST /orders/:id',
      'defaults: any other GET',
      'defaults: any other POST',
    ],
  );
  assert.ok(review.rows[1].dependency in (await tab.run(() => api.snapshot())));
  assert.deepEqual(callsWith(review, 'unkeyed-write'), ['POST /orders/:id']);
  assert.match(review.markdown, /^## Resilience review: shop\n/);
  assert.doesNotMatch(JSON.stringify(review), /secret/);
});

scenario('the review says whether anyone listens to the breaker now', async ({ tab }) => {
  const unheard = await tab.run(async () => {
    const { review } = await load('/dist/review.js');
    const isUnheard = () => review(resilientFetch).gaps.some(({ check }) => check === 'unheard-breaker');
    resilientFetch.on('retry', () => {});
    const before = isUnheard();
    const stop = resilientFetch.on('breaker', () => {});
    const during = isUnheard();
    stop();
    return [before, during, isUnheard()];
  });
  assert.deepEqual(unheard, [true, false, true]);
});

scenario('a configuration that the app goes on to change stays as it was given', async ({ tab }) => {
  const seen = await tab.run(async () => {
    const { review } = await load('/dist/review.js');
    const config = { name: 'first', defaults: { timeout: { total: '2s' } } };
    const first = createClient(config);
    config.name = 'second';
    const second = createClient({});
    second.configure(config);
    config.name = 'third';
    config.defaults.timeout.total = '9s';
    return [first, second].map((client) =>
      review(client)
        .markdown.match(/review: (\w+).*?(\d+ s) total/s)
        .slice(1),
    );
  });
  assert.deepEqual(seen, [
    ['first', '2 s'],
    ['second', '2 s'],
  ]);
});

scenario('the review follows configure(), an open breaker and the latency seen', async ({ server, tab }) => {
  server.route('/slow', { delay: 60 });
  await tab.useClient();
  await tab.json('/slow');
  await tab.run(() => {
    api.configure({ defaults: { timeout: { attempt: 20 } } });
    api.breaker('/slow').isolate();
  });
  const review = await reviewOfClient(tab);
  has(review.rows[0], { call: 'GET /slow', timeout: '30 s total (default), 20 ms per attempt' });
  assert.match(review.rows[0].breaker, /not closed now/);
  assert.deepEqual(callsWith(review, 'tight-timeout'), ['GET /slow']);
});
