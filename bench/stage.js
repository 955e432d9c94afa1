import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { temporaryFolder } from '../scripts/shell.js';
import { launchBrowser } from '../tests/support/browser.js';
import { startServer } from '../www/server/index.js';
import { bundleClient } from './clients.js';

/** A browser with the clients bundled for it. `openSite` gives tabs on a fault server of their own. */
export async function openStage(clients) {
  const bundles = temporaryFolder();
  for (const client of clients) writeFileSync(join(bundles, `${client}.js`), await bundleClient(client));
  const mounts = {
    '/clients/': bundles,
    '/page/': join(import.meta.dirname, 'page'),
    '/support/': join(import.meta.dirname, '../tests/support/page'),
  };
  const browser = await launchBrowser({ scriptTimeout: 290_000 });
  const sites = [];

  async function openSite(tabCount = 1) {
    const site = { server: await startServer({ mounts }), tabs: [] };
    sites.push(site);
    while (site.tabs.length < tabCount) site.tabs.push(await browser.openTab(`${site.server.origin}/page/`));
    return site;
  }

  async function closeSites() {
    for (const { server, tabs } of sites.splice(0)) {
      for (const tab of tabs) await tab.close();
      await server.close();
    }
  }

  return { version: browser.version, openSite, closeSites, close: () => closeSites().finally(browser.close) };
}
