import { assert, scenario, until } from '../support/index.js';

const text = (tab, id) => tab.run((id) => document.getElementById(id).textContent, id);
const shows = (tab, id, expected) => until(async () => (await text(tab, id)) === expected);

scenario('the demo goes stale in an outage, stays so after a reload, and recovers', async ({ server, tab }) => {
  await tab.goto(`${server.origin}/`);
  await shows(tab, 'state', 'Live');
  await tab.click('#outage');
  await shows(tab, 'state', 'Stale');
  const lastGood = await text(tab, 'orders');
  await shows(tab, 'breaker', 'open');

  await tab.reload();
  await shows(tab, 'state', 'Stale');
  assert.equal(await text(tab, 'orders'), lastGood);
  assert.match(await text(tab, 'detail'), /^Last updated at \d/);

  await tab.click('#outage');
  await shows(tab, 'state', 'Live');
  assert.equal(await text(tab, 'breaker'), 'closed');
  assert.ok(Number(await text(tab, 'orders')) > Number(lastGood));
});

scenario("the demo writes the server's text as text", async ({ server, tab }) => {
  await tab.goto(`${server.origin}/`);
  await shows(tab, 'state', 'Live');
  server.route('/api/stats', { json: { visitors: '<b>many</b>', orders: 1, revenue: 1 } });
  await shows(tab, 'visitors', '<b>many</b>');
});
