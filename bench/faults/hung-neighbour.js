import { median, percentile } from '../statistics.js';
import { faultScenario, PATH, waits } from './scenario.js';

const BEGINS = 3000;

export const neighbour = faultScenario({
  title: 'A healthy endpoint beside a hung one',
  parameters: { hung: 1, hungRate: 5, seconds: 15, tabs: 1, rate: 10, latency: 20 },
  columns: { usual: 'Usual p50 (ms)', p50: 'p50 beside it (ms)', p95: 'p95 beside it (ms)' },
  streams({ hung, hungRate, rate, seconds }) {
    const until = BEGINS + seconds * 1000;
    const hanging = { rate: hungRate, from: BEGINS, until, background: true };
    return [
      { path: PATH, rate, until },
      ...Array.from({ length: hung }, (_, index) => ({ ...hanging, path: `/api/hung/widget-${index}` })),
    ];
  },
  script(server, { latency }) {
    server.route(PATH, { delay: latency });
    server.route('/api/hung/*', { hang: true });
  },
  summarize({ calls }) {
    const beside = waits(calls.filter(({ sent }) => sent >= BEGINS));
    const usual = median(waits(calls.filter(({ sent }) => sent < BEGINS)));
    return { usual, p50: median(beside), p95: percentile(beside, 95) };
  },
  targets: (ours) => [
    { text: 'p50 ms beside a hung endpoint: twice the usual', value: ours.p50, atMost: 2 * ours.usual },
  ],
});
