import { OURS } from '../clients.js';
import { lowest, median } from '../statistics.js';

const SLOWDOWNS = { time: 1, slowed: 4 };

export const start = {
  title: 'From import to the first request',
  clients: [OURS, 'ky-cockatiel-idb'],
  chromiumOnly: true,
  parameters: { samples: 9 },
  columns: { time: 'Time (ms)', slowed: 'At 4× CPU slowdown (ms)' },
  async measure({ stage, clients, parameters }) {
    const samples = clients.map(() => ({ time: [], slowed: [] }));
    for (let sample = 0; sample < parameters.samples; sample += 1) {
      for (const [column, rate] of Object.entries(SLOWDOWNS)) {
        for (const [index, client] of clients.entries()) {
          // A new tab on a new origin has nothing downloaded or compiled.
          const { tabs } = await stage.openSite();
          await tabs[0].devtools('Emulation.setCPUThrottlingRate', { rate });
          samples[index][column].push(await tabs[0].run(timeStart, client));
          await stage.closeSites();
        }
      }
    }
    return samples.map(({ time, slowed }) => ({ time: median(time), slowed: median(slowed) }));
  },
  targets: (ours, peers) =>
    Object.entries(SLOWDOWNS).map(([column, rate]) => ({
      text: `ms to the first request at ${rate}× CPU time: no later than the peer`,
      value: ours[column],
      atMost: lowest(peers, column),
    })),
};

async function timeStart(client) {
  const { promise: sent, resolve } = Promise.withResolvers();
  globalThis.fetch = () => new Promise(() => resolve(performance.now()));
  const began = performance.now();
  (await import(`/clients/${client}.js`)).create({}).json('/api/data');
  return (await sent) - began;
}
