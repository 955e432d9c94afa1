import { lowest } from '../statistics.js';
import { faultScenario, PATH } from './scenario.js';

const BEGINS = 2000;
const ends = ({ seconds }) => BEGINS + seconds * 1000;

const anOutage = {
  columns: { requests: 'Requests in the outage', recovery: 'First answer after it (ms)' },
  streams: (parameters) => [{ path: PATH, rate: parameters.rate, until: ends(parameters) + parameters.watch * 1000 }],
  script(server, parameters, elapsed) {
    server.route(PATH, (request) => {
      const isDown = elapsed(request) >= BEGINS && elapsed(request) < ends(parameters);
      return { delay: parameters.latency, status: isDown ? 503 : undefined };
    });
  },
  summarize({ calls, requests }, parameters) {
    const end = ends(parameters);
    const answers = calls.filter(({ answered }) => answered).map(({ sent, latency }) => sent + latency - end);
    return {
      requests: requests.filter(({ time }) => time >= BEGINS && time < end).length,
      recovery: Math.min(...answers.filter((time) => time >= 0)),
    };
  },
};

export const outage = faultScenario({
  ...anOutage,
  title: 'Load during an outage',
  parameters: { seconds: 12, tabs: 4, rate: 10, latency: 20, coolDown: 2000, watch: 3 },
  settings: ({ coolDown }) => ({ coolDown }),
  targets: (ours, peers) => [
    {
      text: "Requests in an outage: half the best peer's",
      value: ours.requests,
      atMost: lowest(peers, 'requests') / 2,
    },
  ],
});

export const recovery = faultScenario({
  ...anOutage,
  title: 'Recovery',
  parameters: { seconds: 6, tabs: 1, rate: 10, latency: 20, watch: 6 },
  targets: (ours) => [{ text: 'ms to the first fresh answer after an outage', value: ours.recovery, atMost: 2000 }],
});
