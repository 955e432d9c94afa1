/** Stops the tab's clock, and gives the function that moves it on by so many milliseconds. */
export async function stopClock(tab) {
  await tab.run(async () => (await load('/page/manual-clock.js')).stopClock());
  return (length) => tab.run((length) => passTime(length), length);
}
