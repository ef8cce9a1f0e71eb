/** Where a bar starts and ends, from 0 to 1. */
export interface Fall {
  from: number;
  to: number;
}

// The width stands for at least this much of the base, so that a trifle looks like one.
const LEAST_SPAN = 0.05;

/** Each step starts where the one before it has ended, and the whole reaches from the first to the last. */
export function waterfall(deltas: number[], base: number): { steps: Fall[]; whole: Fall } {
  const ends = deltas.reduce((sums, delta, index) => [...sums, sums[index] + delta], [0]);
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const span = Math.max(high - low, LEAST_SPAN * Math.abs(base)) || 1;
  const places = ends.map((end) => 0.5 + (end - (low + high) / 2) / span);
  return {
    steps: deltas.map((_, index) => ({ from: places[index], to: places[index + 1] })),
    whole: { from: places[0], to: places[deltas.length] },
  };
}
