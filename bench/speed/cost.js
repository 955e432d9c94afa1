import { OURS } from '../clients.js';
import { lowest, median } from '../statistics.js';

export const cost = {
  title: 'Cost per call',
  clients: [OURS, 'fetch', 'ofetch', 'cockatiel', 'ky', 'ky-cockatiel'],
  baseline: 'fetch',
  parameters: { rules: 30, calls: 1000, rounds: 21 },
  columns: {
    response: 'To the Response (µs)',
    responseAdded: 'Over fetch',
    json: 'To parsed JSON (µs)',
    jsonAdded: 'Over fetch',
  },
  async measure({ stage, clients, parameters }) {
    const { tabs } = await stage.openSite();
    const rows = clients.map(() => ({}));
    for (const method of ['response', 'json']) {
      const times = await tabs[0].run(timeCalls, clients, method, parameters);
      const perCall = times.map((rounds) => (median(rounds) * 1000) / parameters.calls);
      for (const [index, row] of rows.entries()) {
        row[method] = perCall[index];
        row[`${method}Added`] = perCall[index] - perCall[clients.indexOf('fetch')];
      }
    }
    return rows;
  },
  targets(ours, peers) {
    const cockatiel = peers.filter(({ client }) => client === 'cockatiel');
    return Object.entries({ responseAdded: 'client()', jsonAdded: 'client.json()' }).map(([column, call]) => ({
      text: `µs that \`${call}\` adds: half of cockatiel's`,
      value: ours[column],
      atMost: lowest(cockatiel, column) / 2,
    }));
  },
};

async function timeCalls(clients, method, { rules, calls, rounds }) {
  const { createAll, timeInTurns } = await import('/page/rounds.js');
  let requests = 0;
  globalThis.fetch = async () => {
    requests += 1;
    return new Response('{"ok":true}', { headers: { 'content-type': 'application/json' } });
  };
  const batches = (await createAll(clients, { name: crypto.randomUUID(), rules })).map((instance) => async () => {
    requests = 0;
    for (let call = 0; call < calls; call += 1) {
      const answer = await instance[method](`/api/list-${call % (rules || 1)}/${call}`);
      if (answer.ok !== true) throw new Error('A call did not give the answer of the stub');
    }
    if (requests !== calls) throw new Error(`${calls} calls made ${requests} requests`);
  });
  return timeInTurns(batches, rounds);
}
