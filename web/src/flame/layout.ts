import { lineage, type FlameTree } from "./tree";

/** Sizes here are in CSS pixels. */
export const ROW_HEIGHT = 22;
const MIN_BOX_WIDTH = 0.5;

export interface Box {
  node: number;
  x: number;
  width: number;
}

/** The boxes that are wide enough to see when `focus` fills the width: a row for each depth, left to right. */
export function layOut(tree: FlameTree, focus: number, fullWidth: number): Box[][] {
  const rows = lineage(tree, focus).map((node) => [{ node, x: 0, width: fullWidth }]);
  if (!(tree.width[focus] > 0)) return rows;
  const scale = fullWidth / tree.width[focus];
  for (let node = focus + 1; node < tree.end[focus];) {
    const width = tree.width[node] * scale;
    if (width < MIN_BOX_WIDTH) {
      node = tree.end[node];
      continue;
    }
    (rows[tree.depth[node]] ??= []).push({ node, x: (tree.left[node] - tree.left[focus]) * scale, width });
    node++;
  }
  return rows;
}

/** The node at a position measured from the graph's top left corner, or null. */
export function nodeAt(rows: Box[][], x: number, y: number): number | null {
  const row = rows[Math.floor(y / ROW_HEIGHT)] ?? [];
  return row.find((box) => box.x <= x && x < box.x + box.width)?.node ?? null;
}
