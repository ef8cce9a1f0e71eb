/** Gives a whole number from 0 up to, but not including, `bound`. */
export type Random = (bound: number) => number;

const SEEDS = 200;

/** Checks a property on the same pseudo-random cases in every run. A failure names its seed. */
export function forEachSeed(check: (random: Random) => void): void {
  for (let seed = 1; seed <= SEEDS; seed++) {
    let state = Math.imul(seed, 0x9e3779b1);
    const random: Random = (bound) => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return Math.floor((state / 2 ** 32) * bound);
    };
    try {
      check(random);
    } catch (cause) {
      throw new Error(`the property fails for seed ${seed}`, { cause });
    }
  }
}
