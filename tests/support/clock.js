import { arrived, assert } from './index.js';
import * as manual from './page/manual-clock.js';

/** Stops the clock of a tab or worker, and gives the function that moves it on by so many milliseconds. */
export async function stopClock(realm) {
  // Sent as source, since a service worker cannot import it.
  await realm.run(manual.stopClock);
  return (length) => realm.run((length) => passTime(length), length);
}

/** No time limit passes while the action runs. Then the clock catches up. */
export async function withClockStopped(realm, action) {
  await stopClock(realm);
  return action().finally(() => realm.run(() => delete performance.now));
}

/** Starts a call, lets `limit` pass once the server has its request, and gives the result. It must not end sooner. */
export async function resultAfter(limit, { server, tab }, start, path, init) {
  const passTime = await stopClock(tab);
  const call = await start(path, init);
  await arrived(server, path);
  await passTime(limit - 1);
  assert.ok(await call.isPending());
  await passTime(1);
  return call.result();
}
