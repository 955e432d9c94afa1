const sleepUntil = (time) => new Promise((resolve) => setTimeout(resolve, time - Date.now()));

/**
 * Gets ready, and gives the function that plays the traffic once the server names the start time.
 * Calls start on schedule whether or not earlier ones have ended, as those of many components would.
 */
export async function prepareTraffic({ client, settings, streams, tab, tabs }) {
  const { create } = await import(`/clients/${client}.js`);
  let breaker = 'closed';
  const onBreaker = (state) => {
    breaker = state;
  };
  // A peer needs an instance per endpoint to keep their breakers apart; resilient-fetch does that by itself.
  const shared = client === 'resilient-fetch' ? create({ ...settings, onBreaker }) : undefined;
  const instances = new Map(streams.map(({ path }) => [path, shared ?? create(settings)]));

  async function call(instance, url, start) {
    const record = { sent: Date.now() - start, breaker };
    const began = performance.now();
    record.answered = await instance.json(url).then(
      (data) => data.ok === true,
      () => false,
    );
    return { ...record, latency: performance.now() - began };
  }

  async function playStream({ path, rate, from = 0, until, sameUrl, background }, start) {
    const interval = 1000 / rate;
    const calls = [];
    for (let due = from + (interval * tab) / tabs; due < until; due += interval) {
      await sleepUntil(start + due);
      // The browser holds a GET back while an identical one is in flight, which would hide the client's own behaviour.
      calls.push(call(instances.get(path), sameUrl ? path : `${path}?call=${tab}-${calls.length}`, start));
    }
    return background ? [] : Promise.all(calls);
  }

  return async () => {
    const start = await askForStart();
    return (await Promise.all(streams.map((stream) => playStream(stream, start)))).flat();
  };
}

// Polls, because a request held open by each tab would use up the origin's six connections.
async function askForStart() {
  for (;;) {
    const { start } = await (await fetch('/start', { cache: 'no-store' })).json();
    if (start) return start;
    await sleepUntil(Date.now() + 1000);
  }
}
