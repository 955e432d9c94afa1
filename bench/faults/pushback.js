import { faultScenario, PATH, percentAnswered, steadyStream } from './scenario.js';

const LIMIT_REACHED = 1000;

export const pushback = faultScenario({
  title: '429 with Retry-After',
  parameters: { retryAfter: 2, seconds: 6, tabs: 2, rate: 10, latency: 20 },
  columns: { inPause: 'Requests in the pause', last: 'Last of them (ms into it)', answered: 'Calls answered (%)' },
  streams: steadyStream,
  script(server, { retryAfter, latency }, elapsed) {
    let pauseEnds;
    server.route(PATH, (request) => {
      if (elapsed(request) >= LIMIT_REACHED) pauseEnds ??= request.time + retryAfter * 1000;
      if (pauseEnds === undefined || request.time >= pauseEnds) return { delay: latency };
      return { status: 429, headers: { 'retry-after': String(Math.ceil((pauseEnds - request.time) / 1000)) } };
    });
  },
  summarize({ calls, requests }) {
    const [first, ...inPause] = requests.filter(({ status }) => status === 429);
    if (!first) throw new Error('The run ended before the server had sent a 429: raise --seconds');
    return { inPause: inPause.length, last: inPause.at(-1)?.time - first.time, answered: percentAnswered(calls) };
  },
  targets: (ours) => [
    { text: 'Requests during a Retry-After pause', value: ours.inPause, atMost: 0 },
    { text: '% of calls answered despite the pause', value: ours.answered, atLeast: 100 },
  ],
});
