/**
 * Stops the page's monotonic clock, so that a limit passes when a test says so, however slow the machine.
 * The global `passTime` moves it on, and fires the timers that this makes due. WebKit's driver times each script with
 * a timer of 30 s, so pass less than that at once.
 */
export function stopClock() {
  const { setTimeout, clearTimeout } = globalThis;
  const timers = new Map();
  let time = Math.ceil(performance.now());
  performance.now = () => time;

  globalThis.clearTimeout = (id) => {
    timers.delete(id);
    clearTimeout(id);
  };
  globalThis.setTimeout = (callback, delay = 0, ...args) => {
    const id = setTimeout(fire, delay);
    function fire() {
      globalThis.clearTimeout(id);
      callback(...args);
    }
    timers.set(id, { due: time + delay, fire });
    return id;
  };
  globalThis.passTime = (length) => {
    time += length;
    for (const { due, fire } of timers.values()) if (due <= time) fire();
  };
}
