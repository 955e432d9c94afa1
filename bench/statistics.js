/** By nearest rank; NaN when there are no values. */
export function percentile(values, percent) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? Number.NaN;
}

export const median = (values) => percentile(values, 50);

/** Compares rounds that ran side by side, so that drift in the machine's speed cancels out. */
export const medianRatio = (rounds, baseline) => median(rounds.map((time, round) => time / baseline[round]));

/** The lowest figure in a column; NaN when there are no rows. */
export function lowest(rows, column) {
  return rows.length === 0 ? Number.NaN : Math.min(...rows.map((row) => row[column]));
}
