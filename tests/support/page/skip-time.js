const now = performance.now.bind(performance);
let skipped = 0;

/** Moves the page's monotonic clock on. */
export function skip(length) {
  skipped += length;
  performance.now = () => now() + skipped;
}

/** Cuts timers short while an action runs, so that they notice a skip. WebKit's driver needs them whole afterwards. */
export async function withShortTimers(action) {
  const { setTimeout } = globalThis;
  globalThis.setTimeout = (callback, delay, ...args) => setTimeout(callback, Math.min(delay, 20), ...args);
  try {
    return await action();
  } finally {
    globalThis.setTimeout = setTimeout;
  }
}

/** Runs an action while a second passes in every 20 ms. */
export async function hurry(action) {
  const skipping = setInterval(skip, 20, 1000);
  return withShortTimers(action).finally(() => clearInterval(skipping));
}
