import { randomUUID } from 'node:crypto';
import { FAULT_PEERS, OURS } from '../clients.js';

export const PATH = '/api/data';

/**
 * A part in which tabs call a failing server on a schedule. All clients run at once, each on a server of its own.
 *
 * - `settings(parameters)`: what the files in `clients/` are asked to configure.
 * - `streams(parameters)`: the calls of each tab, as `{ path, rate, from, until }`.
 * - `script(server, parameters, elapsed)`: the faults. `elapsed(request)` is its time since the start.
 * - `summarize({ calls, requests }, parameters)`: one client's row.
 *
 * Times are in milliseconds.
 */
export function faultScenario({ settings = () => ({}), streams, script, summarize, ...part }) {
  async function measure({ stage, clients, parameters }) {
    const sites = [];
    for (const client of clients) {
      const signal = { start: undefined };
      const elapsed = ({ time }) => time - signal.start;
      const site = await stage.openSite(parameters.tabs);
      sites.push({ ...site, signal, elapsed });
      site.server.route('/start', { json: signal });
      script(site.server, parameters, elapsed);
      const plan = { client, settings: { ...settings(parameters), name: randomUUID() }, streams: streams(parameters) };
      for (const [tab, page] of site.tabs.entries()) await page.run(arm, { ...plan, tab, tabs: site.tabs.length });
    }
    // A few milliseconds apart, so that the clients do not all want the processor at the same instant.
    for (const [index, { signal }] of sites.entries()) signal.start = Date.now() + 2000 + 9 * index;

    const rows = [];
    for (const { server, tabs, elapsed } of sites) {
      const calls = (await Promise.all(tabs.map((tab) => tab.run(() => globalThis.played)))).flat();
      const requests = server.requests(PATH).map((request) => ({ time: elapsed(request), status: request.status }));
      rows.push(summarize({ calls, requests }, parameters));
    }
    return rows;
  }

  return { clients: [OURS, ...FAULT_PEERS], ...part, measure };
}

async function arm(plan) {
  const { prepareTraffic } = await import('/page/traffic.js');
  globalThis.played = (await prepareTraffic(plan))();
}

export const steadyStream = ({ rate, seconds }) => [{ path: PATH, rate, until: seconds * 1000 }];

export const percentAnswered = (calls) => (100 * calls.filter(({ answered }) => answered).length) / calls.length;

/** A call that failed never got its answer, however soon it failed. */
export const waits = (calls) => calls.map(({ answered, latency }) => (answered ? latency : Infinity));
