import { skip, withShortTimers } from './skip-time.js';

const logged = [];
console.warn = console.error = (...parts) => logged.push(parts);

const failsOnce = (status) => `/fails-once/${status}`;
const PING = '/api/ping';
const ONCE = { retry: false };

/** For each callback: what a sound one does, and a client and a call that use it. */
const USES = {
  user: { sound: () => 'ann', use: (user) => ({ config: { user } }) },
  token: { sound: () => 'abc', isAwaited: true, use: (token) => ({ config: { auth: { token } } }) },
  refresh: {
    sound: () => {},
    isAwaited: true,
    use: (refresh) => ({
      config: { auth: { refresh } },
      path: failsOnce(401),
      init: { policy: { timeout: { total: '10m' } } },
    }),
  },
  when: {
    sound: () => true,
    use: (when) => ({ path: failsOnce(503), init: { policy: { retry: { when, baseDelay: 0 } } } }),
  },
  fallback: {
    sound: () => 'spare',
    isAwaited: true,
    use: (fallback) => ({ path: '/down', init: { policy: { ...ONCE, fallback } } }),
  },
  schema: {
    sound: (value) => ({ value }),
    isAwaited: true,
    use: (validate) => ({ init: { schema: { '~standard': { version: 1, vendor: 'test', validate } } } }),
  },
  listener: { sound: () => {}, use: (listener) => ({ listener }) },
  fetch: {
    sound: (...args) => fetch(...args),
    isAwaited: true,
    use: (fetch) => ({ config: { fetch }, init: { policy: ONCE } }),
  },
};

const raise = (cause) => {
  throw cause;
};

/** Each gets the trial, and a function that does what a sound callback would. */
const FAULTS = {
  throws: { cause: new RangeError('a bug'), act: ({ cause }) => raise(cause) },
  throwsText: { cause: 'a bug', act: ({ cause }) => raise(cause) },
  // Nothing can turn this into text.
  rejects: { cause: Object.create(null), act: ({ cause }) => Promise.reject(cause) },
  rejectsWithNothing: { act: () => Promise.reject() },
  neverSettles: {
    act({ isAwaited }) {
      if (isAwaited) setTimeout(skip, 0, 31_000);
      return new Promise(() => {});
    },
  },
  callsBack: {
    act(trial, behave) {
      if (!trial.hasCalledBack) {
        trial.hasCalledBack = true;
        trial.inner = callEveryMethod(trial);
      }
      return behave();
    },
  },
  closes: {
    act({ client }, behave) {
      client.close();
      return behave();
    },
  },
};

function callEveryMethod({ client, config }) {
  client.on('*', () => {})();
  client.breaker('/other').isolate();
  client.breaker('/other').reset();
  client.configure(config);
  client.snapshot();
  return Promise.all([client.json(PING), client.invalidate(), client.forget('bob')]);
}

/** Makes a call before one callback misbehaves, one while it does, and one once it is mended. Says how each went. */
async function tryOut(callback, fault) {
  const { sound, use, isAwaited } = USES[callback];
  const { cause, act } = FAULTS[fault];
  let isBroken = false;
  const given = (...args) => (isBroken ? act(trial, () => sound(...args)) : sound(...args));
  const { config = {}, path = PING, init, listener } = use(given);
  const client = createClient(config);
  const trial = { cause, isAwaited, client, config };
  if (listener) client.on('*', listener);
  const call = (round) =>
    client.json(`${path}?${fault}-${round}`, init).then(
      ({ source }) => ({ gist: source === 'network' ? 'ok' : source }),
      (error) => ({ gist: error instanceof ResilienceError ? error.code : error.name, error }),
    );

  await call(0);
  isBroken = true;
  const { gist, error } = await call(1);
  await trial.inner;
  isBroken = false;
  const next = (await call(2)).gist;
  const isHolding = Object.values(client.snapshot()).some(({ inFlight, queued }) => inFlight + queued > 0);
  client.close();
  const reports = [...logged.splice(0), ...(error ? [[error.message, error.cause]] : [])];
  return {
    gist,
    next,
    isHolding,
    hasCalledBack: trial.hasCalledBack,
    hasCause: reports.some((parts) => parts.includes(cause)),
    said: reports.map(([message]) => message).join('\n'),
  };
}

export async function tryEveryFault(callback) {
  const results = {};
  for (const fault of Object.keys(FAULTS)) results[fault] = await withShortTimers(() => tryOut(callback, fault));
  return results;
}
