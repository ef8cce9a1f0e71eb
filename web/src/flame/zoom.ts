// What part of a graph is in sight, and how that is written in a URL.
import { followPath, ROOT, zoomPath, type FlameTree } from "./tree";

/** From 0 at the graph's left edge to 1 at its right. */
export interface Slice {
  from: number;
  to: number;
}

export interface Zoom {
  /** The deepest frame that was asked to fill the width. */
  node: number;
  slice: Slice;
}

const NARROWEST = 1e-9;
const DIGITS = 4;

export function sliceOf({ left, width }: FlameTree, node: number): Slice {
  if (!(width[node] > 0)) return { from: 0, to: 1 };
  return { from: left[node] / width[ROOT], to: (left[node] + width[node]) / width[ROOT] };
}

/** A zoom is a frame's path and then, if only a part of the frame is in sight, that part: `path_0.25_0.5`. */
export function parseZoom(tree: FlameTree, text: string): Zoom {
  const [path, start, end] = text.split("_");
  const node = followPath(tree, path);
  const whole = sliceOf(tree, node);
  const [from, to] = [Number(start), Number(end)];
  if (!(from >= 0 && from < to && to <= 1)) return { node, slice: whole };
  const at = (fraction: number) => whole.from + fraction * (whole.to - whole.from);
  return { node, slice: { from: at(from), to: at(to) } };
}

/** It goes by the deepest frame that holds the slice, so that it still fits when new data moves the frames. */
export function formatZoom(tree: FlameTree, { from, to }: Slice): string {
  const slack = (to - from) / 10 ** DIGITS;
  let node = ROOT;
  for (let child = ROOT + 1; child < tree.end[node];) {
    const slice = sliceOf(tree, child);
    if (tree.width[child] > 0 && slice.from <= from + slack && to - slack <= slice.to) node = child++;
    else child = tree.end[child];
  }
  const whole = sliceOf(tree, node);
  const scale = (whole.to - whole.from) / (to - from);
  const digits = DIGITS + Math.max(0, Math.floor(Math.log10(scale)));
  const part = [from, to].map((edge) => Math.min(1, Math.max(0, (edge - whole.from) / (whole.to - whole.from))));
  if (from <= slack && to >= 1 - slack) return "";
  return (
    zoomPath(tree, node) +
    (scale < 1 + 10 ** (1 - DIGITS) ? "" : part.map((edge) => `_${+edge.toFixed(digits)}`).join(""))
  );
}

/** A slice of that size at that place, moved inside the graph if need be. */
export function sliceAt(from: number, size: number): Slice {
  size = Math.min(1, Math.max(size, NARROWEST));
  from = Math.min(Math.max(from, 0), 1 - size);
  return { from, to: from + size };
}

/** `anchor`, from 0 to 1 across the slice, stays in place. */
export function scaled({ from, to }: Slice, factor: number, anchor = 0.5): Slice {
  return sliceAt(from + (to - from) * anchor * (1 - factor), (to - from) * factor);
}

/** By a share of its own width. */
export function panned({ from, to }: Slice, share: number): Slice {
  return sliceAt(from + (to - from) * share, to - from);
}
