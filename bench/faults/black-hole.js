import { OURS } from '../clients.js';
import { lowest, percentile } from '../statistics.js';
import { faultScenario, PATH, percentAnswered, waits } from './scenario.js';

const BEGINS = 1500;
/** Time to read a saved copy and hand it over. */
const AT_ONCE = 50;

export const blackHole = faultScenario({
  title: 'A black hole, with a saved copy',
  // The other peers keep no copies.
  clients: [OURS, 'axios-retry-cache'],
  parameters: { after: 3000, seconds: 40, tabs: 1, rate: 2, latency: 20 },
  columns: {
    answered: 'Calls answered (%)',
    slowest: 'Slowest (ms)',
    opened: 'Breaker open after (s)',
    slowestWhileOpen: 'Slowest while open (ms)',
  },
  settings: ({ after }) => ({ answerBy: after }),
  streams: ({ rate, seconds }) => [
    { path: PATH, sameUrl: true, rate: 2, until: BEGINS - 500 },
    { path: PATH, sameUrl: true, rate, from: BEGINS + 100, until: BEGINS + seconds * 1000 },
  ],
  script(server, { latency }, elapsed) {
    server.route(PATH, (request) => (elapsed(request) < BEGINS ? { delay: latency } : { hang: true }));
  },
  summarize({ calls }) {
    const inHole = calls.filter(({ sent }) => sent >= BEGINS);
    const whileOpen = inHole.filter(({ breaker }) => breaker !== 'closed');
    return {
      answered: percentAnswered(inHole),
      slowest: percentile(waits(inHole), 100),
      opened: (lowest(whileOpen, 'sent') - BEGINS) / 1000,
      slowestWhileOpen: percentile(waits(whileOpen), 100),
    };
  },
  targets: (ours, _peers, { after }) => [
    { text: 'Slowest ms in a black hole: by `after`', value: ours.slowest, atMost: after + AT_ONCE },
    { text: 'Slowest ms once its breaker is open', value: ours.slowestWhileOpen, atMost: AT_ONCE },
  ],
});
