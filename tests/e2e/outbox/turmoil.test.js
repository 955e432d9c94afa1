import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { startServer } from '../../../www/server/index.js';
import { seededRandom } from '../../../www/server/script.js';
import { launchBrowser } from '../../support/browser.js';
import { engineName } from '../../support/engines.js';
import { assert, scenario, sleep, until } from '../../support/index.js';
import { setOffline } from '../../support/offline.js';
import { charged, PAYMENTS, useOutbox } from '../../support/outbox.js';

const SEED = Number(process.env.SEED ?? 1);
const [WRITES, BATCH] = [1000, 25];

const config = {
  defaults: {
    idempotencyKey: true,
    timeout: { attempt: 300, idle: 300 },
    retry: { baseDelay: 5 },
    breaker: { coolDown: 50, maxCoolDown: 200 },
  },
};

const FAULTS = [
  { chance: 0.02, status: 503 },
  { chance: 0.02, status: 500, commit: true },
  { chance: 0.02, reset: 'after' },
  { chance: 0.01, cut: true },
  { chance: 0.004, status: 500, hang: true },
  // It outlasts the attempt, so the retry meets a 409.
  { chance: 0.004, delay: 400 },
];

/** Adds one payment after another, in the background. */
const startAdding = (tab, payments) =>
  tab.run(
    (path, payments) => {
      for (const json of payments) {
        globalThis.adding = Promise.resolve(globalThis.adding).then(() => outbox.add(path, { method: 'POST', json }));
      }
    },
    PAYMENTS,
    payments,
  );

const finishAdding = (tab) => tab.run(async () => void (await globalThis.adding));

/** It gives up only when nothing moves, however slow the machine. */
async function allCharged(server, total) {
  for (let seen = 0; seen < total; seen = server.charges().length) await until(() => server.charges().length > seen);
}

scenario(
  `1,000 writes from three tabs are each applied once and in order, through every fault (SEED=${SEED})`,
  { keepAlive: true },
  async ({ server, tab, openTab }) => {
    const random = seededRandom(SEED);
    let isDown = false;
    const nextFault = () => (isDown ? { reset: 'before' } : (FAULTS.find(({ chance }) => random() < chance) ?? {}));
    server.route(PAYMENTS, nextFault);
    const plan = seededRandom(SEED + 1);
    const writers = [tab, await openTab(), await openTab()].map((tab) => ({ tab, payments: [] }));
    for (const writer of writers) writer.outbox = await useOutbox(writer.tab, { config });

    async function cutNetwork(length) {
      const emulate = async (offline) => {
        if (engineName === 'chromium') for (const { tab } of writers) await setOffline(tab, offline);
      };
      isDown = true;
      await emulate(true);
      await sleep(length);
      isDown = false;
      await emulate(false);
    }

    for (let round = 0; round < WRITES / BATCH; round += 1) {
      const writer = writers[round % 3];
      const payments = Array.from({ length: BATCH }, (_, n) => [round % 3, writer.payments.length + n]);
      writer.payments.push(...payments);
      await startAdding(writer.tab, payments);
      await sleep(plan() * 100);
      if (round % 5 === 2) {
        const leaver = writers[Math.floor(plan() * 3)];
        await finishAdding(leaver.tab);
        await leaver.tab.close();
        leaver.tab = await openTab();
        leaver.outbox = await useOutbox(leaver.tab, { config });
      }
      if (round % 10 === 4) await cutNetwork(plan() * 300);
    }

    await allCharged(server, WRITES);
    await writers[0].outbox.drained();
    for (const [number, { payments }] of writers.entries()) {
      assert.deepEqual(
        charged(server).filter(([writer]) => writer === number),
        payments,
      );
    }
    assert.ok(server.requests(PAYMENTS).length > WRITES + 20, 'the faults caused repeats');
  },
);

const skip = engineName === 'webkit' && "WebKit's driver keeps no profile";

test('every write that add() confirmed is applied once, after the browser is killed and its profile reopened', {
  skip,
}, async (t) => {
  const profile = mkdtempSync(join(tmpdir(), 'profile-'));
  const server = await startServer({ mounts: { '/page/': join(import.meta.dirname, '../../support/page') } });
  let browser;
  t.after(async () => {
    await Promise.all([browser?.close(), server.close()]);
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  });
  async function open() {
    browser = await launchBrowser({ profile });
    const tab = await browser.openTab(`${server.origin}/page/`);
    return { tab, outbox: await useOutbox(tab) };
  }

  // The twentieth payment is carried out, but its answer never ends.
  server.route(PAYMENTS, [{ times: 19 }, { stall: true }]);
  server.route('/confirmed');
  const { tab } = await open();
  await tab.run((path) => {
    (async () => {
      for (let n = 0; ; n += 1) {
        await outbox.add(path, { method: 'POST', json: n });
        await fetch('/confirmed');
      }
    })();
  }, PAYMENTS);
  await until(() => server.requests('/confirmed').length >= 60 && server.charges().length >= 20);
  browser.kill();
  browser = undefined;
  await until(() => server.requests(PAYMENTS).every(({ open }) => !open));

  server.route(PAYMENTS);
  await (await open()).outbox.drained();
  const payments = charged(server);
  assert.ok(payments.length >= server.requests('/confirmed').length);
  assert.deepEqual(payments, [...payments.keys()]);
  assert.ok(server.requests(PAYMENTS).length > payments.length, 'the payment in flight was sent again');
});
