import { availableParallelism, cpus } from 'node:os';

const SATURATED_PERCENT = 85;

export const describeMachine = () => `${availableParallelism()} cores of ${cpus()[0].model.trim()}`;

/** Gives a function that returns a warning if the processors have had next to no rest since this call. */
export function watchForSaturation() {
  const before = processorTimes();
  return () => {
    const now = processorTimes();
    const busy = Math.round(100 * (1 - (now.idle - before.idle) / (now.total - before.total)));
    if (busy >= SATURATED_PERCENT) return `**The processors were ${busy}% busy: do not rely on these figures.**`;
  };
}

function processorTimes() {
  const sum = (values) => values.reduce((total, value) => total + value);
  const times = cpus().map((cpu) => cpu.times);
  return { idle: sum(times.map(({ idle }) => idle)), total: sum(times.flatMap(Object.values)) };
}
