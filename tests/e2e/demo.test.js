import { addDemo } from '../../www/server/demo/index.js';
import { assert, chromiumOnly, scenario, until } from '../support/index.js';

/** A scenario on the demo's page, once both sides are live. */
function demoScenario(name, body, options = {}) {
  scenario(name, options, async ({ server, tab }) => {
    const { shops, close } = await addDemo(server);
    const text = (selector) => tab.run((selector) => document.querySelector(selector)?.textContent ?? '', selector);
    const shows = (selector, pattern) => until(async () => pattern.test(await text(selector)));

    // A click through the driver may land on the switches, which stay at the top as the page scrolls.
    const click = (selector) => tab.run((selector) => document.querySelector(selector).click(), selector);
    async function choose(fault) {
      const before = await text('#explanation');
      await tab.click(`[value="${fault}"]`);
      await until(async () => (await text('#explanation')) !== before);
    }

    try {
      await tab.goto(`${server.origin}/`);
      await tab.run(() => {
        globalThis.uncaught = [];
        addEventListener('error', ({ message }) => uncaught.push(message));
        addEventListener('unhandledrejection', ({ reason }) => uncaught.push(`${reason}`));
      });
      for (const side of ['plain', 'resilient']) await shows(`#stats .${side} .badge`, /^Live$/);
      await body({ tab, shops, text, shows, click, choose });
    } finally {
      await close();
    }
  });
}

demoScenario('in an outage plain fetch shows errors, and each resilient widget degrades', async (demo) => {
  const { text, shows, choose } = demo;
  await choose('outage');
  for (const row of ['stats', 'search', 'for-you', 'analytics']) await shows(`#${row} .plain`, /HTTP 503/);
  await shows('#stats .resilient', /Orders\d+.*Last updated \d/);
  await shows('#search .resilient', /Search is unavailable/);
  await shows('#for-you .resilient', /Steel kettle.*Recently viewed/);
  await shows('#analytics .resilient', /Dropped/);
  await shows('#score .plain', /[1-9]\d* failed/);
  await shows('#score .resilient', /[1-9]\d* degraded\s+0 failed/);
  const load = async (side) => Number(await text(`#score .${side} .load b`));
  await until(async () => (await load('resilient')) > 0 && (await load('resilient')) < (await load('plain')));

  await choose('healthy');
  for (const row of ['stats', 'search', 'for-you']) await shows(`#${row} .resilient .badge`, /^Live$/);
});

demoScenario('saved figures outlast a reload, and without them the static file answers', async (demo) => {
  const { tab, text, shows, choose } = demo;
  await choose('outage');
  await shows('#stats .resilient', /Last updated/);
  const saved = await text('#stats .resilient dl');
  await tab.reload();
  await shows('#stats .resilient', /Last updated/);
  assert.equal(await text('#stats .resilient dl'), saved);

  await tab.run(() =>
    document.querySelector('resilience-panel').shadowRoot.querySelector('[aria-label^=Drop]').click(),
  );
  await shows('#stats .resilient', /Orders84.*Static snapshot/);
});

demoScenario('in a hang plain fetch goes on waiting, while the other side answers', async (demo) => {
  const { shows, click, choose } = demo;
  await choose('hang');
  await click('#notes button');
  await shows('#stats .resilient', /Last updated/);
  await shows('#search .resilient', /unavailable/);
  await shows('#stats .plain', /Waiting ([3-9]|\d\d) s/);
  await shows('#score .plain .wait', /([3-9]|\d\d)\.\d s/);
  await shows('#notes .plain', /Sending/);
  await choose('healthy');
  await shows('#stats .plain .badge', /^Live$/);
});

for (const [fault, symptom] of Object.entries({
  'slow-tail': /Waiting/,
  flaky: /HTTP 500/,
  'rate-limit': /HTTP 429/,
})) {
  demoScenario(`the ${fault} switch troubles plain fetch, and fails no resilient call`, async (demo) => {
    const column = (side) =>
      demo.tab.run(
        (side) => [...document.querySelectorAll(`.cell.${side}`)].map((cell) => cell.textContent).join(),
        side,
      );
    await demo.choose(fault);
    await until(async () => symptom.test(await column('plain')));
    await until(() => demo.tab.run(() => document.querySelectorAll('.resilient .strip :not(.idle)').length >= 8));
    assert.equal(await demo.text('#score .resilient [data-count=bad]'), '0');
  });
}

demoScenario('after a lost reply plain fetch charges twice, and the other side once', async (demo) => {
  const { shops, shows, click, choose } = demo;
  await choose('lost-reply');
  await click('#pay');
  await shows('#payment .plain', /Payment failed.*charged once/);
  await click('#payment .plain button');
  await shows('#payment .plain', /charged twice.*Paid/);
  await shows('#payment .resilient', /charged once.*Paid/);
  assert.equal(shops.plain.books().charges.length, 2);
  assert.equal(shops.resilient.books().charges.length, 1);
});

demoScenario('a payment that hangs has an unknown status, and its retry charges nothing more', async (demo) => {
  const { tab, shops, shows, click, choose } = demo;
  await choose('hang');
  await click('#pay');
  await shows('#payment .resilient', /Status unknown/);
  await choose('healthy');
  await shows('#payment .resilient', /charged once.*Status unknown/);
  // The hang may have opened the origin's breaker, which refuses retries until its cool-down ends.
  await until(() =>
    tab.run(() => {
      const cell = document.querySelector('#payment .resilient');
      cell.querySelector('button')?.click();
      return cell.textContent.includes('Paid');
    }),
  );
  assert.equal(shops.resilient.books().charges.length, 1);
});

demoScenario(
  'at the width of a phone the page does not scroll sideways, healthy or in an outage',
  async ({ tab, shows, choose }) => {
    const screen = { width: 360, height: 740, deviceScaleFactor: 1, mobile: true };
    await tab.devtools('Emulation.setDeviceMetricsOverride', screen);
    const pageWidth = () => tab.run(() => document.documentElement.scrollWidth);
    assert.equal(await pageWidth(), screen.width);
    await choose('outage');
    await shows('#stats .plain', /HTTP 503/);
    await shows('#stats .resilient', /Last updated/);
    assert.equal(await pageWidth(), screen.width);
  },
  chromiumOnly('WebDriver cannot emulate a phone'),
);

demoScenario('a note written in an outage survives a reload, arrives once, and stays text', async (demo) => {
  const { tab, shops, shows, click, choose } = demo;
  await choose('outage');
  await tab.run(() => {
    document.forms.note.elements.text.value = '<b>mugs</b>';
  });
  await click('#notes button');
  await shows('#notes .plain', /<b>mugs<\/b>Failed/);
  await shows('#notes .resilient', /In the outbox/);
  await tab.reload();
  await shows('#notes .resilient', /<b>mugs<\/b>In the outbox/);

  await choose('healthy');
  await shows('#notes .resilient', /<b>mugs<\/b>Saved/);
  assert.deepEqual([shops.plain.books().notes.length, shops.resilient.books().notes.length], [0, 1]);
});

demoScenario('typing searches on both sides', async ({ tab, shows }) => {
  await tab.run(() => document.getElementById('query').select() ?? document.getElementById('query').focus());
  for (const key of 'mug') await tab.press(key);
  for (const side of ['plain', 'resilient']) await shows(`#search .${side} .content`, /^Stoneware mug$/);
});
