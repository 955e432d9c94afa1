/** Runs `work` now, and again `pause` milliseconds after each run has ended. */
export async function every(pause, work) {
  try {
    await work();
  } finally {
    setTimeout(every, pause, pause, work);
  }
}
