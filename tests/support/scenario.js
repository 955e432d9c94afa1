import { join } from 'node:path';
import { after, test } from 'node:test';
import { dist, startServer } from '../../www/server/index.js';
import { launchBrowser } from './browser.js';
import { startFront } from './front.js';
import { readReport } from './page/report.js';
import { remoteClient } from './remote-client.js';

const PAGE = '/page/';
// With RESILIENT_FETCH_NO_WASM, a page that asks for the client or the outbox gets its JavaScript build.
const entryMounts = process.env.RESILIENT_FETCH_NO_WASM
  ? { '/dist/index.js': join(dist, 'no-wasm.js'), '/dist/outbox.js': join(dist, 'no-wasm-outbox.js') }
  : {};
const usedOrigins = new Set();
// Navigating a tab costs far less than opening one.
const spareTabs = [];
// To save a navigation, one tab of a finished test stays on its page until it is needed. It may still call that test's
// servers, so they keep their ports until then.
const lingering = [];

// One browser per process. With `--test-isolation=none`, that is one for the whole suite.
let launching;
after(async () => {
  try {
    await (await launching)?.close();
  } finally {
    for (const { closeServers } of lingering) await closeServers();
  }
});

export function sharedBrowser() {
  launching ??= launchBrowser({ scriptTimeout: 30_000, lean: true });
  return launching;
}

/** A browser test. Its body gets a stage of its own, and an uncaught error in any tab or worker fails it. */
export function scenario(name, ...rest) {
  const body = rest.pop();
  const [{ mounts, keepAlive, front, fullBrowser, ...options } = {}] = rest;
  test(name, options, () => onStage(body, { mounts, keepAlive, front, fullBrowser }));
}

/**
 * Gives `body` a fault server on an origin with empty storage, one open `tab`, `openTab` and `openGuest`.
 * With `front`, the options of `startFront`, tabs reach the server through that proxy.
 * With `fullBrowser` it has a browser to itself, with the features that the shared, lean one lacks.
 */
export async function onStage(body, { mounts, keepAlive = false, front, fullBrowser } = {}) {
  const browser = await (fullBrowser ? launchBrowser({ scriptTimeout: 30_000 }) : sharedBrowser());
  const server = await startOnNewOrigin({
    keepAlive,
    mounts: { ...mounts, ...entryMounts, [PAGE]: join(import.meta.dirname, 'page') },
  });
  const proxy = front && (await startFront(server, front));
  const pages = new Set();
  const emulating = new Set();
  const guests = [];
  const errors = [];
  let staying;
  const collectErrors = async (realm) => errors.push(...(await realm.run(() => globalThis.uncaught?.splice(0) ?? [])));

  async function openTab() {
    const earlier = fullBrowser ? undefined : (lingering.pop() ?? spareTabs.pop());
    const page = earlier?.page ?? (await browser.openTab('about:blank'));
    pages.add(page);
    await page.goto((proxy ?? server).origin + PAGE).finally(earlier?.closeServers);
    const tab = { ...page, ...remoteClient(page.run) };
    tab.devtools = (...command) => {
      emulating.add(page);
      return page.devtools(...command);
    };
    for (const leave of ['goto', 'reload', 'close']) {
      tab[leave] = async (...args) => {
        await collectErrors(page);
        if (leave === 'close') pages.delete(page);
        await page[leave](...args);
      };
    }
    return tab;
  }

  async function retire(page) {
    await collectErrors(page);
    if (fullBrowser || emulating.has(page)) return page.close();
    if (!staying) {
      staying = page;
      return;
    }
    await page.goto(`${server.origin}${PAGE}blank.html`);
    spareTabs.push({ page });
  }

  async function closeServers() {
    proxy?.close();
    await server.close();
  }

  /** `kind` is worker, serviceWorker or sandbox. */
  async function openGuest(tab, kind) {
    const id = await tab.run(async (kind) => guests.push(await startGuest(kind)) - 1, kind);
    const relay = (id, action, args) => guests[id](action, args);
    const run = async (action, ...args) => readReport(await tab.run(relay, id, `${action}`, JSON.stringify(args)));
    guests.push(remoteClient(run));
    return guests.at(-1);
  }

  let failure;
  try {
    await body({ server, tab: await openTab(), openTab, openGuest, openWorker: (tab) => openGuest(tab, 'worker') });
    for (const guest of guests) await collectErrors(guest);
  } catch (error) {
    failure = error;
  } finally {
    try {
      for (const page of pages) await retire(page);
    } finally {
      if (staying) lingering.push({ page: staying, closeServers });
      else await closeServers();
      if (fullBrowser) await browser.close();
    }
  }
  // An uncaught error is the likelier cause, so it is reported first.
  if (errors.length > 0) throw new Error(`Uncaught in the browser: ${errors.join('\n')}`, { cause: failure });
  if (failure) throw failure;
}

// The system may hand out a port twice, and with it an earlier test's storage.
async function startOnNewOrigin(options) {
  for (;;) {
    const server = await startServer(options);
    if (!usedOrigins.has(server.origin)) {
      usedOrigins.add(server.origin);
      return server;
    }
    await server.close();
  }
}
