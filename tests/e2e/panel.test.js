import { assert, chromiumOnly, held, QUICK, repeat, scenario, until } from '../support/index.js';
import { answerOnce, OUTAGE, saving } from '../support/saved-copies.js';
import { signIn, useAccount } from '../support/sign-in.js';

const KEYS = { tab: '\uE004', enter: '\uE007' };
const SAVED = '[aria-label="Saved copies"]';
const ATTEMPTS = '[aria-label="Latest attempts"]';
const OUTBOX = '[aria-label="Outbox"]';

const mount = (tab) =>
  tab.run(async () => {
    const { createPanel } = await load('/dist/devtools.js');
    globalThis.panel = document.body.appendChild(createPanel(api, globalThis.outbox));
  });

const texts = (tab, selector) =>
  tab.run((selector) => [...panel.shadowRoot.querySelectorAll(selector)].map((node) => node.textContent), selector);
const shows = (tab, selector, pattern) => until(async () => pattern.test((await texts(tab, selector)).join('|')));
const push = (tab, label) =>
  tab.run((label) => panel.shadowRoot.querySelector(`[aria-label="${label}"]`).click(), label);

scenario("the panel shows a dependency's attempts, figures, breaker and countdown", async ({ server, tab }) => {
  await tab.useClient({ defaults: { ...QUICK, breaker: { failures: 3, coolDown: '100s', maxCoolDown: '100s' } } });
  await mount(tab);
  await shows(tab, '.dependencies', /^No calls yet/);
  await answerOnce({ server, tab }, '/api/stats');
  await shows(tab, '.breaker', /^closed$/);

  await repeat(2, () => tab.json('/api/stats'));
  await shows(tab, `${ATTEMPTS} .pill`, /^circuit-open\|503\|503\|503\|200$/);
  assert.match((await texts(tab, 'dd')).join(' '), /^3 2 2 [\d.]+ m?s [\d.]+ m?s$/);
  assert.equal((await texts(tab, '.timeline .bad')).length, 3);

  const secondsLeft = async () => Number(/^openprobe in (\d+) s$/.exec(await texts(tab, '.breaker'))[1]);
  const first = await secondsLeft();
  await until(async () => (await secondsLeft()) < first);
});

scenario(
  "the panel's colours follow the light and dark schemes",
  chromiumOnly('WebDriver cannot set a colour scheme'),
  async ({ tab }) => {
    await tab.useClient();
    await mount(tab);
    await tab.json('/api/ping');
    await shows(tab, '.breaker', /^closed$/);

    async function shadesIn(value) {
      await tab.devtools('Emulation.setEmulatedMedia', { features: [{ name: 'prefers-color-scheme', value }] });
      return tab.run(() => {
        const style = (selector) => getComputedStyle(panel.shadowRoot.querySelector(selector));
        const shade = (colour) => {
          const [red, green, blue] = colour.match(/\d+/g).map(Number);
          return (red + green + blue) / 3 > 127 ? 'light' : 'dark';
        };
        const { backgroundColor, color } = style('.panel');
        return { background: shade(backgroundColor), text: shade(color), pill: shade(style('.pill').color) };
      });
    }
    assert.deepEqual(await shadesIn('dark'), { background: 'dark', text: 'light', pill: 'light' });
    assert.deepEqual(await shadesIn('light'), { background: 'light', text: 'dark', pill: 'dark' });
  },
);

scenario("a route that its origin's breaker cuts off does not look healthy", async ({ server, tab }) => {
  await tab.useClient();
  await mount(tab);
  await tab.json('/api/ping');
  await tab.json('/api/stats', { policy: { dependency: 'shop' } });
  await tab.run((origin) => api.breaker(origin).isolate(), server.origin);
  assert.equal((await tab.json('/api/ping')).rejected.code, 'circuit-open');
  await shows(tab, '.breaker', /^isolated\|origin isolated\|origin isolated$/);
  await until(async () => (await texts(tab, '.origin rect')).length === 3);
  await push(tab, `Reset ${server.origin}`);
  await shows(tab, '.breaker', /^(closed\|?)+$/);
});

scenario('the panel shows requests in flight, queued calls and a pause', async ({ server, tab }) => {
  const slow = held({ status: 429, headers: { 'retry-after': '90' } });
  server.route('/api/ping', slow.step);
  await tab.useClient({ defaults: { bulkhead: { limit: 1 } } });
  await mount(tab);
  await repeat(3, () => tab.startJson('/api/ping'));
  await shows(tab, '.note', /^1 in flight, 2 queued$/);
  slow.release();
  await shows(tab, '.note', /^paused for \d+ s$/);
});

scenario('the keyboard isolates and resets a breaker, and redrawing keeps the focus', async ({ tab }) => {
  await tab.useClient();
  await tab.json('/api/stats');
  await mount(tab);
  await tab.run(() => panel.shadowRoot.querySelector('input').focus());
  await tab.press(KEYS.tab);
  await tab.press(KEYS.enter);
  await shows(tab, '.breaker', /^isolated$/);
  assert.equal((await tab.json('/api/stats')).rejected.code, 'circuit-open');

  await tab.json('/api/ping');
  await shows(tab, '.name code', /^\/api\/ping\|\/api\/stats$/);
  await tab.press(KEYS.tab);
  await tab.press(KEYS.enter);
  await shows(tab, '.breaker', /^closed\|closed$/);
  assert.equal((await tab.json('/api/stats')).status, 200);
});

for (const storage of ['indexeddb', 'localstorage', 'memory']) {
  scenario(`the panel lists a copy in ${storage} once, and drops it`, async ({ server, tab }) => {
    await tab.useClient(saving({ storage }));
    await answerOnce({ server, tab }, '/api/stats');
    if (storage !== 'memory') await tab.stored('kept');
    await mount(tab);
    await shows(tab, `${SAVED} li`, /^GET \/api\/stats\d+ B\d+ s old$/);
    await push(tab, 'Drop all saved copies');
    await shows(tab, SAVED, /^None saved/);
    assert.equal((await tab.json('/api/stats')).rejected.code, 'http');
  });
}

scenario("the panel lists an earlier visit's copies, but not another user's", async ({ server, tab }) => {
  await useAccount(tab, 'first', saving({ scope: 'user' }));
  await answerOnce({ server, tab }, '/api/orders');
  await tab.stored('kept');
  await tab.reload();
  await useAccount(tab, 'first', saving({ scope: 'user' }));
  await mount(tab);
  await shows(tab, `${SAVED} code`, /^GET \/api\/orders$/);
  await signIn(tab, 'second');
  await shows(tab, SAVED, /^None saved/);
});

scenario("the panel lists the outbox's entries without their queries, and sends them", async ({ server, tab }) => {
  server.route('/api/notes', OUTAGE);
  await tab.useClient({ defaults: { idempotencyKey: true, retry: false } });
  await tab.run(async () => {
    const { createOutbox } = await load('/dist/outbox.js');
    globalThis.outbox = createOutbox(api, { scope: 'public', baseDelay: '10m', maxDelay: '10m' });
    await outbox.add('/api/notes?draft=private', { method: 'POST', json: 'note' });
  });
  await mount(tab);
  await shows(tab, `${OUTBOX} li`, /^POST \/api\/notes503, next in \d+ minpending$/);
  assert.doesNotMatch(await tab.run(() => panel.shadowRoot.innerHTML), /private/);

  server.route('/api/notes', {});
  await push(tab, 'Send now');
  await shows(tab, OUTBOX, /^Nothing is waiting/);
  await tab.run(() => outbox.close());
  await shows(tab, OUTBOX, /closed/);
});

scenario('under a strict CSP the panel is styled, and writes markup in a name as text', async ({ tab }) => {
  const name = '<img src=x><b>shop</b>';
  await tab.useClient({ defaults: { dependency: name } });
  await tab.run(() => {
    globalThis.violations = [];
    addEventListener('securitypolicyviolation', (event) => violations.push(event.violatedDirective));
    // The test's own functions arrive as text. This policy allows that, and no HTML.
    globalThis.trustedTypes?.createPolicy('default', { createScript: (script) => script });
    const content = "style-src 'none'; img-src data:; require-trusted-types-for 'script'";
    document.head.append(
      Object.assign(document.createElement('meta'), { httpEquiv: 'Content-Security-Policy', content }),
    );
  });
  await mount(tab);
  await tab.json('/api/ping');
  await until(async () => (await texts(tab, '.name code'))[0] === name);
  assert.deepEqual(await texts(tab, 'img, b, style, [style]'), []);
  assert.equal(await tab.run(() => getComputedStyle(panel.shadowRoot.querySelector('.dependency')).display), 'grid');

  // One violation of the test's own shows that the policy is in force, and that earlier ones have been reported.
  await tab.run(() => document.body.setAttribute('style', 'color: red'));
  assert.equal(await tab.run(() => until(() => violations.length)), 1);
});

scenario('of many dependencies the panel shows fifty, and among them any that is open', async ({ tab }) => {
  await tab.useClient();
  await tab.run(async () => {
    for (let index = 0; index < 55; index += 1) await api('/api/ping', { policy: { dependency: `shelf ${index}` } });
    api.breaker('warehouse').isolate();
  });
  await mount(tab);
  await shows(tab, '.dependencies .remark', /^and 6 more$/);
  assert.equal((await texts(tab, '.name code')).at(-1), 'warehouse');
});

scenario('a frozen panel holds still, and then catches up', async ({ tab }) => {
  await tab.useClient();
  await mount(tab);
  const whileFrozen = await tab.run(async () => {
    panel.shadowRoot.querySelector('input').click();
    const witness = document.body.appendChild(Object.assign(panel.cloneNode(), { client: api }));
    for (const count of [1, 2]) {
      await api('/api/ping');
      await until(() => witness.shadowRoot.querySelectorAll('rect').length === count);
    }
    const marks = panel.shadowRoot.querySelectorAll('rect').length;
    panel.shadowRoot.querySelector('input').click();
    return marks;
  });
  assert.equal(whileFrozen, 0);
  await shows(tab, `${ATTEMPTS} .pill`, /^200\|200$/);
});

scenario('the element takes a client that was set before it was defined, and lets go on removal', async ({ tab }) => {
  const counts = await tab.run(async () => {
    const client = createClient();
    const { on } = client;
    let listeners = 0;
    client.on = (...subscription) => {
      const stop = on(...subscription);
      listeners += 1;
      return () => {
        listeners -= 1;
        stop();
      };
    };
    await client('/api/ping');
    const panel = document.body.appendChild(Object.assign(document.createElement('resilience-panel'), { client }));
    (await load('/dist/devtools.js')).definePanel();
    const measure = () => [panel.shadowRoot.querySelectorAll('.dependency').length, listeners];
    const connected = measure();
    panel.remove();
    return { connected, removed: measure() };
  });
  assert.deepEqual(counts, { connected: [1, 3], removed: [0, 0] });
});

scenario("the panel does not silence the console's warning of an open breaker", async ({ server, tab }) => {
  server.route('/api/ping', OUTAGE);
  const warnings = await tab.run(async () => {
    const client = createClient({ defaults: { retry: false, breaker: { failures: 1 } } });
    document.body.append((await load('/dist/devtools.js')).createPanel(client));
    await client('/api/ping');
    return warnings;
  });
  assert.match(warnings.join(), /circuit is open/);
});

scenario('the panel refuses what is not a client or not an outbox', async ({ tab }) => {
  await tab.useClient();
  const create = (args) => tab.run(`async () => void (await load('/dist/devtools.js')).createPanel(${args})`);
  await assert.rejects(create('fetch'), /TypeError.*client must be one that createClient\(\) made/);
  await assert.rejects(create('api, {}'), /TypeError.*outbox must be one that createOutbox\(\) made/);
});
