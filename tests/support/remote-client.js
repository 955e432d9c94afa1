/** Shorthands for using the client `api` of a tab or worker from Node. Results are described by `settle`. */
export function remoteClient(run) {
  async function start(kind, input, init = {}) {
    const id = await run((...call) => startCall(...call), kind, input, init);
    return {
      result: () => run((id) => calls[id].result, id),
      isPending: () => run((id) => calls[id].pending, id),
      abort: (reason) => run((id, reason) => calls[id].controller.abort(reason), id, reason),
    };
  }

  return {
    run,
    /** A configuration that holds functions is passed as a function that makes it. */
    async useClient(config = {}, ...args) {
      const make = typeof config === 'function' ? config : `() => (${JSON.stringify(config)})`;
      await run(`(...args) => useClient((${make})(...args))`, ...args);
    },
    fetch: (input, init = {}) => run((input, init) => settle(api(input, init)), input, init),
    json: (input, init = {}) => run((input, init) => settle(api.json(input, init)), input, init),
    startFetch: (input, init) => start('fetch', input, init),
    startJson: (input, init) => start('json', input, init),
    /** Waits until IndexedDB or localStorage holds this text, since saving goes on after the answer. */
    stored: (text) => run((text) => until(async () => (await storedText()).includes(text)), text),
    breakerBecomes: (dependency, state) =>
      run((name, state) => until(() => api.snapshot()[name]?.breaker === state), dependency, state),
    events: (type) => run((type) => events.filter((event) => event.type === type), type),
    /** Waits for an event of this type that has these fields. */
    event: (type, fields = {}) =>
      run(
        (wanted) => until(() => events.find((event) => wanted.every(([field, value]) => event[field] === value))),
        Object.entries({ type, ...fields }),
      ),
  };
}
