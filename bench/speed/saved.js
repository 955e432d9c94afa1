import { OURS } from '../clients.js';
import { lowest, median } from '../statistics.js';

const SIZES = { '1 KB': 1e3, '100 KB': 1e5, '5 MB': 5e6 };
const SETTINGS = { name: 'saved', freshFor: 3_600_000 };
const ROW = { id: 123_456, name: 'A product of some kind', price: 12.5, tags: ['new', 'sale'], stock: true };
const columnsOf = (phase) => Object.keys(SIZES).map((size) => `${size} ${phase}`);

export const saved = {
  title: 'An answer from a saved copy',
  clients: [OURS, 'axios-cache-idb'],
  parameters: { rounds: 11, samples: 5 },
  columns: Object.fromEntries(['warm', 'reloaded'].flatMap(columnsOf).map((column) => [column, `${column} (ms)`])),
  async measure({ stage, clients, parameters }) {
    const { server, tabs } = await stage.openSite();
    const rows = clients.map(() => ({}));
    for (const [size, bytes] of Object.entries(SIZES)) {
      const path = `/api/copy-${bytes}`;
      server.route(path, { json: Array(Math.round(bytes / JSON.stringify(ROW).length)).fill(ROW) });
      const warm = await tabs[0].run(timeWarm, clients, SETTINGS, path, Math.ceil(2e5 / (bytes + 2e3)), parameters);
      const reloaded = clients.map(() => []);
      for (let sample = 0; sample < parameters.samples; sample += 1) {
        for (const [index, client] of clients.entries()) {
          await tabs[0].reload();
          reloaded[index].push(await tabs[0].run(timeFirst, client, SETTINGS, path));
        }
      }
      if (server.requests(path).length !== clients.length) throw new Error('A call went to the server');
      for (const [index, row] of rows.entries()) {
        Object.assign(row, { [`${size} warm`]: median(warm[index]), [`${size} reloaded`]: median(reloaded[index]) });
      }
    }
    return rows;
  },
  targets(ours, peers) {
    const worst = (phase) => Math.max(...columnsOf(phase).map((column) => ours[column] / lowest(peers, column)));
    return [
      { text: 'A warm copy against the peer, at the worst size', value: worst('warm'), atMost: 0.5 },
      { text: 'A copy after a reload against the peer, at the worst size', value: worst('reloaded'), atMost: 1 },
    ];
  },
};

async function timeWarm(clients, settings, path, calls, { rounds }) {
  const { createAll, timeInTurns } = await import('/page/rounds.js');
  const instances = await createAll(clients, settings);
  for (const instance of instances) await instance.json(path);
  // Saving goes on after the answer.
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const batches = instances.map((instance) => async () => {
    for (let call = 0; call < calls; call += 1) await instance.json(path);
  });
  return (await timeInTurns(batches, rounds)).map((times) => times.map((time) => time / calls));
}

async function timeFirst(client, settings, path) {
  const instance = (await import(`/clients/${client}.js`)).create(settings);
  const began = performance.now();
  await instance.json(path);
  return performance.now() - began;
}
