const PATIENCE = 15_000;

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Resolves with the condition's first truthy value. Works in Node, pages and workers. */
export async function until(condition, patience = PATIENCE) {
  const deadline = Date.now() + patience;
  // Asking a browser costs processor time, so a long wait asks less often.
  for (let pause = 10; ; pause = Math.min(pause * 1.2, 200)) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${condition}`);
    await sleep(pause);
  }
}
