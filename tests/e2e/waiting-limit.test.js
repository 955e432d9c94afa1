// While the core loads, TypeScript works out `timeout.total` by itself. It must agree with the core.
import { longestWait } from '../../pkg-template/waiting/limit.ts';
import { assert, scenario } from '../support/index.js';

let state = 1;
function pick(items) {
  state = (state * 48_271) % 0x7fff_ffff;
  return items[state % items.length];
}
const some = (counts, make) => Array.from({ length: pick(counts) }, make);

const METHODS = ['', '', '', 'GET ', 'put ', 'get | PUT ', ' PUT|POST\t'];
const STARTS = ['/', '/', '/', 'https://SHOP.example:443/v1/', 'https://other.example/v1/'];
const LITERALS = ['a', 'a', '%61', 'é', '%c3%a9'];
const path = (segments) => some([0, 1, 1, 2], () => `${pick(segments)}/`).join('');
const key = () => pick(METHODS) + pick(STARTS) + path([...LITERALS, ':id', ':id']) + pick(['', '*']);

function policy() {
  const ms = pick([1, 2, 3, 4, 5, 6, 7, 8, 9]) + pick([10, 20, 30]);
  const total = pick([ms, `${ms}ms`, ` ${ms} ms `, `0.0${ms}s`, `.0${ms} s`]);
  return pick([{ timeout: { total } }, { timeout: { total } }, { timeout: { total } }, { timeout: true }, {}]);
}

function randomCase() {
  const config = {
    baseUrl: pick(['https://shop.example/v1', ' https://shop.example/v1/']),
    defaults: { timeout: { total: 40 }, breaker: false, retry: false },
    endpoints: Object.fromEntries(some([2, 6, 12], () => [key(), policy()])),
  };
  const url = pick([...STARTS, '']) + path(LITERALS) + pick(['', 'a', '?a=/a']);
  return [config, url, { method: pick(['GET', 'put', 'POST']), policy: pick([{}, {}, {}, policy()]) }];
}

scenario('the wait for the core is limited by the total that the core would apply', async ({ tab }) => {
  const cases = some([400], randomCase);
  const messages = await tab.run((cases) => {
    const timeOut = ([config, url, init], at) => {
      // Clients of one name would all greet each other.
      const client = createClient({ ...config, name: `case-${at}`, fetch: () => new Promise(() => {}) });
      return client(url, init)
        .catch(({ message }) => message)
        .finally(client.close);
    };
    return Promise.all(cases.map(timeOut));
  }, cases);
  for (const [at, given] of cases.entries()) {
    assert.match(messages[at], new RegExp(`after ${Math.round(longestWait(...given))} ms`), JSON.stringify(given));
  }
});
