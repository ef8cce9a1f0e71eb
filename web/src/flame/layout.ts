import { ROOT, type FlameTree } from "./tree";
import { sliceOf, type Slice } from "./zoom";

/** Sizes here are in CSS pixels. */
export const ROW_HEIGHT = 22;
const MIN_BOX_WIDTH = 0.5;

export interface Box {
  node: number;
  x: number;
  width: number;
}

/** The boxes that are wide enough to see when `focus` fills the width: a row for each depth. */
export function layOut(tree: FlameTree, focus: number, fullWidth: number): Box[][] {
  return layOutSlice(tree, sliceOf(tree, focus), fullWidth);
}

/** The same for any slice. A box that reaches out of it is cut at the edge. */
export function layOutSlice(tree: FlameTree, { from, to }: Slice, fullWidth: number): Box[][] {
  const rows = [[{ node: ROOT, x: 0, width: fullWidth }]];
  const [start, scale] = [from * tree.width[ROOT], fullWidth / ((to - from) * tree.width[ROOT])];
  if (!Number.isFinite(scale)) return rows;
  for (let node = ROOT + 1; node < tree.parent.length;) {
    const x = Math.max(0, (tree.left[node] - start) * scale);
    const width = Math.min(fullWidth, (tree.left[node] + tree.width[node] - start) * scale) - x;
    if (width < MIN_BOX_WIDTH) {
      node = tree.end[node];
      continue;
    }
    (rows[tree.depth[node]] ??= []).push({ node, x, width });
    node++;
  }
  return rows;
}

/** The node at a position measured from the graph's top left corner, or null. */
export function nodeAt(rows: Box[][], x: number, y: number): number | null {
  const row = rows[Math.floor(y / ROW_HEIGHT)] ?? [];
  return row.find((box) => box.x <= x && x < box.x + box.width)?.node ?? null;
}
