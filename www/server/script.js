const CONDITIONS = ['times', 'chance', 'from', 'until'];
const ANSWERS = ['status', 'headers', 'json', 'body', 'redirect', 'commit'];
const FAULTS = ['delay', 'hold', 'hang', 'reset', 'cut', 'stall', 'trickle', 'endless', 'readRate'];
const FIELDS = [...CONDITIONS, ...ANSWERS, ...FAULTS];

/** Gives the function that picks each request's step: the first whose conditions hold, else a healthy one. */
export function createScript(steps, seed) {
  steps.forEach(check);
  const startedAt = Date.now();
  const random = seededRandom(seed);
  const usesLeft = steps.map((step, index) => {
    const isOpenEnded = index === steps.length - 1 || CONDITIONS.some((condition) => condition in step);
    return step.times ?? (isOpenEnded ? Infinity : 1);
  });

  return (request) => {
    const elapsed = request.time - startedAt;
    const index = steps.findIndex(
      ({ from = 0, until = Infinity, chance }, candidate) =>
        usesLeft[candidate] > 0 && elapsed >= from && elapsed < until && (chance === undefined || random() < chance),
    );
    if (index < 0) return {};
    usesLeft[index] -= 1;
    return typeof steps[index] === 'function' ? check(steps[index](request)) : steps[index];
  };
}

function check(step) {
  if (Object(step) !== step) throw new TypeError(`A step is an object or a function, not ${JSON.stringify(step)}`);
  const unknown = Object.keys(step).find((field) => !FIELDS.includes(field));
  if (unknown) throw new TypeError(`A step has no field "${unknown}". It accepts: ${FIELDS.join(', ')}`);
  return step;
}

/** Mulberry32, because `Math.random` takes no seed. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let bits = Math.imul(state ^ (state >>> 15), state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}
