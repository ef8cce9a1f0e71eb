/** From one row to another. */
export type Branch = [from: number, to: number];

/** The branches that reach one row from one direction share a line. */
export interface Arrow {
  sources: number[];
  to: number;
  top: number;
  bottom: number;
  isBack: boolean;
  /** 0 is nearest to the code. Null if no lane was free. */
  lane: number | null;
}

export const MOST_LANES = 6;

/** Short arrows get the inner lanes, so that nested loops look nested. Arrows in one lane never touch. */
export function arrowsOf(branches: Branch[], rowCount: number): Arrow[] {
  const byEnd = new Map<number, Arrow>();
  for (const [from, to] of branches) {
    const isBack = to <= from;
    const key = 2 * to + Number(isBack);
    const arrow = byEnd.get(key) ?? { sources: [], to, top: to, bottom: to, isBack, lane: null };
    arrow.sources.push(from);
    arrow.top = Math.min(arrow.top, from);
    arrow.bottom = Math.max(arrow.bottom, from);
    byEnd.set(key, arrow);
  }
  const arrows = [...byEnd.values()].sort((a, b) => a.bottom - a.top - (b.bottom - b.top));

  const allLanes = 2 ** MOST_LANES - 1;
  const lanesInUse = new Uint8Array(rowCount);
  for (const arrow of arrows) {
    let taken = 0;
    for (let row = arrow.top; row <= arrow.bottom && taken !== allLanes; row++) taken |= lanesInUse[row];
    if (taken === allLanes) continue;
    const lowestFree = ~taken & (taken + 1);
    arrow.lane = Math.log2(lowestFree);
    for (let row = arrow.top; row <= arrow.bottom; row++) lanesInUse[row] |= lowestFree;
  }
  return arrows;
}
