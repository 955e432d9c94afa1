import { FAULT_PEERS, OURS } from '../clients.js';
import { median, medianRatio } from '../statistics.js';
import { PATH } from './scenario.js';

export const burst = {
  title: 'A burst of healthy calls',
  clients: [OURS, 'fetch', ...FAULT_PEERS],
  baseline: 'fetch',
  parameters: { burst: 400, latency: 20, rounds: 5 },
  columns: { failed: 'Calls failed', time: 'Time (ms)', ratio: 'Against fetch' },
  async measure({ stage, clients, parameters }) {
    const { server, tabs } = await stage.openSite();
    server.route(PATH, { delay: parameters.latency });
    const { times, failed } = await tabs[0].run(timeBursts, clients, PATH, parameters);
    return times.map((rounds, index) => ({
      failed: failed[index],
      time: median(rounds),
      ratio: medianRatio(rounds, times[clients.indexOf('fetch')]),
    }));
  },
  targets: (ours) => [
    { text: 'Calls failed in a healthy burst', value: ours.failed, atMost: 0 },
    { text: "The burst's time against plain fetch", value: ours.ratio, atMost: 1.25 },
  ],
};

async function timeBursts(clients, path, { burst, rounds }) {
  const { createAll, timeInTurns } = await import('/page/rounds.js');
  const failed = clients.map(() => 0);
  let sent = 0;
  const bursts = (await createAll(clients, { name: crypto.randomUUID() })).map((instance, index) => async () => {
    const results = await Promise.allSettled(
      Array.from({ length: burst }, () => instance.json(`${path}?call=${sent++}`)),
    );
    failed[index] += results.filter(({ value }) => value?.ok !== true).length;
  });
  return { times: await timeInTurns(bursts, rounds), failed };
}
