import { OURS } from '../clients.js';
import { median, medianRatio } from '../statistics.js';

const PATH = '/api/data';

export const loopback = {
  title: 'A real call on loopback',
  clients: [OURS, 'fetch', 'cockatiel', 'ky'],
  baseline: 'fetch',
  parameters: { calls: 100, rounds: 31 },
  columns: { time: 'To parsed JSON (µs)', ratio: 'Against fetch' },
  async measure({ stage, clients, parameters }) {
    const { server, tabs } = await stage.openSite();
    server.route(PATH, { headers: { 'cache-control': 'no-store' } });
    const times = await tabs[0].run(timeCalls, clients, PATH, parameters);
    return times.map((rounds) => ({
      time: (median(rounds) * 1000) / parameters.calls,
      ratio: medianRatio(rounds, times[clients.indexOf('fetch')]),
    }));
  },
  targets: (ours) => [{ text: 'A loopback call against plain fetch', value: ours.ratio, atMost: 1.05 }],
};

async function timeCalls(clients, path, { calls, rounds }) {
  const { createAll, timeInTurns } = await import('/page/rounds.js');
  const batches = (await createAll(clients, { name: crypto.randomUUID() })).map((instance) => async () => {
    for (let call = 0; call < calls; call += 1) {
      if ((await instance.json(path)).ok !== true) throw new Error('A call did not give the answer of the server');
    }
  });
  return timeInTurns(batches, rounds);
}
