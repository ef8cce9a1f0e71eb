/** Gives a whole number from 0 up to, but not including, `bound`. */
export type Random = (bound: number) => number;

const SEEDS = 200;

export function seeded(seed: number): Random {
  let state = Math.imul(seed, 0x9e3779b1);
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

/** Checks a property on the same pseudo-random cases in every run. A failure names its seed. */
export function forEachSeed(check: (random: Random) => void): void {
  for (let seed = 1; seed <= SEEDS; seed++) {
    try {
      check(seeded(seed));
    } catch (cause) {
      throw new Error(`the property fails for seed ${seed}`, { cause });
    }
  }
}

/** Short, never empty, and full of what needs escaping somewhere. */
export function randomText(random: Random): string {
  const letters = [..."a=&#?%+ .,{}\"'`\\\n\x01/é火𝑓"];
  return Array.from({ length: 1 + random(6) }, () => letters[random(letters.length)]).join("");
}
