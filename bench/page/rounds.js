/** Milliseconds taken by each contestant in each round. They take turns, so that drift in the machine's speed hits all. */
export async function timeInTurns(contestants, rounds) {
  const times = contestants.map(() => []);
  // Round -1 warms up the JIT and the connections.
  for (let round = -1; round < rounds; round += 1) {
    for (const offset of contestants.keys()) {
      const turn = (offset + round + 1) % contestants.length;
      // Collects the previous contestant's garbage off this one's clock.
      globalThis.gc?.();
      await new Promise((resolve) => setTimeout(resolve));
      const began = performance.now();
      await contestants[turn]();
      if (round >= 0) times[turn].push(performance.now() - began);
    }
  }
  return times;
}

export function createAll(clients, settings) {
  return Promise.all(clients.map(async (client) => (await import(`/clients/${client}.js`)).create(settings)));
}
