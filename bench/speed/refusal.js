import { OURS } from '../clients.js';
import { lowest, median } from '../statistics.js';

export const refusal = {
  title: 'Refusal by an open breaker',
  clients: [OURS, 'cockatiel'],
  parameters: { calls: 1000, rounds: 21 },
  columns: { time: 'To the rejection (µs)' },
  async measure({ stage, clients, parameters }) {
    const { tabs } = await stage.openSite();
    const times = await tabs[0].run(timeRefusals, clients, parameters);
    return times.map((rounds) => ({ time: (median(rounds) * 1000) / parameters.calls }));
  },
  targets: (ours, peers) => [
    { text: "µs for a refusal: half of cockatiel's", value: ours.time, atMost: lowest(peers, 'time') / 2 },
  ],
};

async function timeRefusals(clients, { calls, rounds }) {
  const { createAll, timeInTurns } = await import('/page/rounds.js');
  let requests = 0;
  globalThis.fetch = async () => {
    requests += 1;
    throw new TypeError('The server is down');
  };
  const instances = await createAll(clients, { name: crypto.randomUUID(), coolDown: 3_600_000 });
  const fail = async (instance, times) => {
    for (let call = 0; call < times; call += 1) await instance.response('/api/data').catch(() => {});
  };
  for (const instance of instances) await fail(instance, 5);
  requests = 0;
  const times = await timeInTurns(
    instances.map((instance) => () => fail(instance, calls)),
    rounds,
  );
  if (requests > 0) throw new Error('A breaker was not open');
  return times;
}
