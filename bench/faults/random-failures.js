import { lowest } from '../statistics.js';
import { faultScenario, PATH, percentAnswered, steadyStream } from './scenario.js';

const randomFailures = {
  columns: { answered: 'Calls answered (%)', load: 'Requests per call' },
  streams: steadyStream,
  script(server, { failing, latency, seed }) {
    server.route(PATH, [{ chance: failing / 100, status: 503, delay: latency }, { delay: latency }], { seed });
  },
  summarize: ({ calls, requests }) => ({ answered: percentAnswered(calls), load: requests.length / calls.length }),
};

export const flaky = faultScenario({
  ...randomFailures,
  title: 'A flaky server',
  parameters: { failing: 30, seconds: 40, tabs: 1, rate: 25, latency: 20, seed: 1 },
  targets: (ours) => [{ text: '% of calls answered by a flaky server', value: ours.answered, atLeast: 96 }],
});

export const overload = faultScenario({
  ...randomFailures,
  title: 'An overloaded server, breakers off',
  parameters: { failing: 80, seconds: 20, tabs: 1, rate: 20, latency: 20, seed: 1 },
  settings: () => ({ breaker: false }),
  targets: (ours, peers) => [
    {
      text: "Requests per call under overload: half the best peer's",
      value: ours.load,
      atMost: lowest(peers, 'load') / 2,
    },
  ],
});
