import type { RefObject } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { inspecting } from "../explore/actions";
import type { HistoryEntry } from "../state/address";
import { useView } from "../state/use-view";
import type { View } from "../state/view";
import { ROW_HEIGHT } from "./layout";
import { childrenOf, followPath, nameOf, outermostMatches, ROOT, zoomPath, type FlameTree } from "./tree";
import { useMatches } from "./use-graph";
import { formatZoom, panned, scaled, sliceOf, type Slice, type Zoom } from "./zoom";

/** `more` is a further change of the view, in the same step. */
export type SetZoom = (zoom: string, entry?: HistoryEntry, more?: Partial<View>) => void;

// In milliseconds. Moves that follow each other sooner are one step for Back.
const GESTURE_PAUSE = 600;

/** Shows a slice. */
export function useSlide(tree: FlameTree, onZoom: SetZoom): (slice: Slice) => void {
  const last = useRef(-Infinity);
  return (slice) => {
    onZoom(formatZoom(tree, slice), performance.now() - last.current < GESTURE_PAUSE ? "replace" : "push");
    last.current = performance.now();
  };
}

interface Options {
  tree: FlameTree;
  zoom: Zoom;
  onZoom: SetZoom;
  scroller: RefObject<HTMLElement | null>;
  isMain: boolean;
  /** Children are drawn above their parent. */
  isUpward: boolean;
  /** The one nearest to the root that is drawn. */
  firstNode: number;
}

/** Zooming, and the cursor that the keys move over the frames. */
export function useNavigation({ tree, zoom, onZoom, scroller, isMain, isUpward, firstNode }: Options) {
  const { view } = useView();
  // A path, since new data numbers the nodes anew.
  const [cursorPath, setCursorPath] = useState<string | null>(null);
  const cursor = useMemo(() => (cursorPath === null ? null : followPath(tree, cursorPath)), [tree, cursorPath]);
  const matches = useMatches(tree);
  const slide = useSlide(tree, onZoom);

  /** An open panel follows. */
  function zoomTo(node: number | null) {
    if (node === null) return;
    onZoom(zoomPath(tree, node), "push", view.function && node !== ROOT ? inspecting(nameOf(tree, node)) : {});
  }

  function moveTo(node: number | undefined) {
    if (node === undefined || node < firstNode) return;
    scroller.current!.focus({ preventScroll: true });
    setCursorPath(zoomPath(tree, node));
    const frame = sliceOf(tree, node);
    if (isInSight(frame, zoom.slice)) return;
    const parent = tree.parent[node];
    onZoom(zoomPath(tree, isInSight(frame, sliceOf(tree, parent)) ? parent : node), "replace");
  }

  const start = Math.min(Math.max(zoom.node, firstNode), tree.parent.length - 1);
  const walk = (next: (from: number) => number | undefined) => () => moveTo(cursor === null ? start : next(cursor));
  const toParent = walk((from) => tree.parent[from]);
  const toChild = walk((from) =>
    childrenOf(tree, from)
      .sort((a, b) => tree.width[b] - tree.width[a])
      .at(0),
  );
  const sideways = (step: number) => walk((from) => after(rowInSight(tree, tree.depth[from], zoom.slice), from, step));
  const toMatch = (step: number) => () => {
    const hits = matches ? outermostMatches(tree, matches).sort((a, b) => tree.width[b] - tree.width[a]) : [];
    moveTo(after(hits, cursor, step) ?? hits.at(step > 0 ? 0 : -1));
  };
  const scrollBy = (rows: number) => () => scroller.current!.scrollBy(0, rows * ROW_HEIGHT);
  const zoomIn = () => slide(scaled(zoom.slice, 0.5));

  useKeys(
    {
      ArrowUp: isUpward ? toChild : toParent,
      ArrowDown: isUpward ? toParent : toChild,
      ArrowLeft: sideways(-1),
      ArrowRight: sideways(1),
      Enter: () => zoomTo(cursor),
      n: toMatch(1),
      N: toMatch(-1),
      "+": zoomIn,
      "=": zoomIn,
      "-": () => slide(scaled(zoom.slice, 2)),
      "0": () => onZoom(""),
      a: () => slide(panned(zoom.slice, -0.2)),
      d: () => slide(panned(zoom.slice, 0.2)),
      w: scrollBy(-3),
      s: scrollBy(3),
    },
    () => document.activeElement === scroller.current || (isMain && !document.activeElement?.closest("[data-keys]")),
  );
  return { cursor, zoomTo, slide, dropCursor: () => setCursorPath(null) };
}

/** Whether a few pixels of the frame show. */
function isInSight(frame: Slice, sight: Slice): boolean {
  return Math.min(frame.to, sight.to) - Math.max(frame.from, sight.from) >= (sight.to - sight.from) / 400;
}

function rowInSight(tree: FlameTree, depth: number, sight: Slice): number[] {
  const row = [...tree.depth.keys()].filter(
    (node) => tree.depth[node] === depth && isInSight(sliceOf(tree, node), sight),
  );
  return row.sort((a, b) => tree.left[a] - tree.left[b]);
}

function after(nodes: number[], node: number | null, step: number): number | undefined {
  const index = node === null ? -1 : nodes.indexOf(node);
  return index < 0 ? undefined : nodes[index + step];
}
