import { lowest, median, percentile } from '../statistics.js';
import { faultScenario, PATH, steadyStream, waits } from './scenario.js';

export const tail = faultScenario({
  title: 'A slow tail, with `hedge: true`',
  parameters: { slow: 4, slowLatency: 1500, latency: 20, seconds: 40, tabs: 1, rate: 20, seed: 1 },
  columns: { p50: 'p50 (ms)', p99: 'p99 (ms)', extra: 'Extra requests (%)' },
  settings: () => ({ hedge: true }),
  streams: steadyStream,
  script(server, { slow, slowLatency, latency, seed }) {
    server.route(PATH, [{ chance: slow / 100, delay: slowLatency }, { delay: latency }], { seed });
  },
  summarize: ({ calls, requests }) => ({
    p50: median(waits(calls)),
    p99: percentile(waits(calls), 99),
    extra: 100 * (requests.length / calls.length - 1),
  }),
  targets: (ours, peers) => [
    {
      text: "p99 ms with a slow tail: an eighth of the best peer's",
      value: ours.p99,
      atMost: lowest(peers, 'p99') / 8,
    },
    { text: '% extra requests spent on hedging', value: ours.extra, atMost: 10 },
  ],
});
