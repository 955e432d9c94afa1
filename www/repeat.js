/** Runs `work` now, and again `pause` milliseconds after each run has ended. */
export async function every(pause, work) {
  await work();
  setTimeout(every, pause, pause, work);
}
