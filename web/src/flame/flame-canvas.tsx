import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useMediaQuery, usePixelRatio, useViewport } from "../browser/hooks";
import { useKeys } from "../browser/keys";
import { Tooltip, type Pointer } from "../browser/tooltip";
import { Popup } from "../controls/popup";
import { actionKeys, actionsOn } from "../explore/actions";
import { useView } from "../state/use-view";
import { displayName } from "../text/function-names";
import { FrameDetails, frameSummary } from "./frame-details";
import { layOutSlice, ROW_HEIGHT, type Box } from "./layout";
import { paint, type Looks, type Scene } from "./paint";
import { nameOf, ROOT } from "./tree";
import type { Graph } from "./use-graph";
import { useNavigation, type SetZoom } from "./use-navigation";
import { usePointer, type MenuPlace } from "./use-pointer";
import type { Slice, Zoom } from "./zoom";

const GLIDE_MILLISECONDS = 160;

interface Props {
  label: string;
  loaded: Graph;
  looks: Looks;
  zoom: Zoom;
  onZoom: SetZoom;
  /** Whether it takes the keys even when it has no focus. */
  isMain: boolean;
}

/** The graph itself: a canvas that stays in place while a box of the graph's full height scrolls behind it. */
export function FlameCanvas({ label, loaded, looks, zoom, onZoom, isMain }: Props) {
  const { tree, shape } = loaded;
  const scroller = useRef<HTMLDivElement>(null);
  const { width, height, scrollTop } = useViewport(scroller);
  // A function's callers are drawn above it, and the row of the total would only repeat the function's.
  const isUpward = Boolean(shape.root && shape.invert);
  const arrange = (slice: Slice) => {
    const all = layOutSlice(tree, slice, width).slice(shape.root ? 1 : 0);
    return isUpward ? all.reverse() : all;
  };
  const rows = useMemo(() => arrange(zoom.slice), [zoom, width]);
  const rowOf = (node: number) => {
    const row = tree.depth[node] - (shape.root ? 1 : 0);
    return isUpward ? rows.length - 1 - row : row;
  };
  const topOf = (count: number) =>
    (isUpward ? Math.max(height, rows.length * ROW_HEIGHT) - count * ROW_HEIGHT : 0) - scrollTop;
  const top = topOf(rows.length);

  const navigation = useNavigation({
    tree,
    zoom,
    onZoom,
    scroller,
    isMain,
    isUpward,
    firstNode: shape.root ? 1 : ROOT,
  });
  const { cursor } = navigation;
  const scene = { ...looks, zoomDepth: tree.depth[zoom.node], width, height, pixelRatio: usePixelRatio() };
  const canvas = useGlidingCanvas(zoom.slice, [rows, looks, height, scrollTop, scene.pixelRatio], (slice) => {
    const shown = slice === zoom.slice ? rows : arrange(slice);
    return { ...scene, rows: shown, top: topOf(shown.length) };
  });
  const revealed = cursor ?? zoom.node;
  useLayoutEffect(() => revealRow(scroller.current!, rowOf(revealed)), [rowOf(revealed), width]);

  const { pointer, hovered, menu, closeMenu, handlers } = usePointer({
    tree,
    rows,
    top,
    width,
    zoom,
    scroller,
    navigation,
  });
  const boxOf = (node: number | null) =>
    node === null ? undefined : rows[rowOf(node)]?.find((box) => box.node === node);
  const place = ({ node, x, width }: Box) => ({
    left: `${x}px`,
    top: `${top + scrollTop + rowOf(node) * ROW_HEIGHT}px`,
    width: `${width}px`,
  });
  const [hoveredBox, cursorBox] = [boxOf(hovered), boxOf(cursor)];
  const described = cursor ?? hovered;

  const state = useView();
  const subject = described ?? (isMain ? zoom.node : ROOT);
  useKeys(subject === ROOT ? {} : actionKeys(nameOf(tree, subject), state));

  function tooltipPlace(): Pointer | null {
    if (!cursorBox) return hovered === null ? null : pointer;
    const corner = scroller.current!.getBoundingClientRect();
    return {
      clientX: corner.left + cursorBox.x,
      clientY: corner.top + top + (rowOf(cursorBox.node) + 0.6) * ROW_HEIGHT,
    };
  }

  const at = tooltipPlace();
  return (
    <div ref={scroller} class="flame-scroller" tabIndex={0} data-keys onBlur={navigation.dropCursor}>
      <div class="flame-rows" style={{ height: `${Math.max(height, rows.length * ROW_HEIGHT)}px` }}>
        <canvas ref={canvas} class={hovered === null ? "" : "over-frame"} role="img" aria-label={label} {...handlers} />
        {hoveredBox && <i class="frame-hover" style={place(hoveredBox)} />}
        {cursorBox && <i class="frame-cursor" style={place(cursorBox)} />}
      </div>
      {at && described !== null && (
        <Tooltip at={at}>
          <FrameDetails loaded={loaded} node={described} />
        </Tooltip>
      )}
      <span class="unseen" aria-live="polite">
        {cursor !== null && frameSummary(loaded, cursor)}
      </span>
      {menu && <FrameMenu {...menu} onClose={closeMenu} />}
    </div>
  );
}

/** Paints whenever one of `inputs` changes. A new slice is reached in a short glide, so that the eye can follow. */
function useGlidingCanvas(slice: Slice, inputs: unknown[], sceneOf: (slice: Slice) => Scene) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const isStill = useMediaQuery("(prefers-reduced-motion: reduce)");
  const glide = useRef({ start: slice, end: slice, shown: slice, began: -Infinity }).current;
  useLayoutEffect(() => {
    if (slice.from !== glide.end.from || slice.to !== glide.end.to) {
      Object.assign(glide, { start: glide.shown, end: slice, began: isStill ? -Infinity : performance.now() });
    }
    let request = 0;
    function draw() {
      const left = Math.max(0, 1 - (performance.now() - glide.began) / GLIDE_MILLISECONDS) ** 3;
      const edge = (key: keyof Slice) => slice[key] + (glide.start[key] - slice[key]) * left;
      glide.shown = left > 0 ? { from: edge("from"), to: edge("to") } : slice;
      paint(canvas.current!, sceneOf(glide.shown));
      if (left > 0) request = requestAnimationFrame(draw);
    }
    draw();
    return () => cancelAnimationFrame(request);
  }, inputs);
  return canvas;
}

/** Scrolls only if the row is out of sight, so that a clicked frame stays under the pointer. */
function revealRow(scroller: HTMLElement, row: number) {
  const top = row * ROW_HEIGHT;
  if (top + ROW_HEIGHT / 2 < scroller.scrollTop) scroller.scrollTop = top - 2 * ROW_HEIGHT;
  if (top + ROW_HEIGHT / 2 > scroller.scrollTop + scroller.clientHeight)
    scroller.scrollTop = top + 4 * ROW_HEIGHT - scroller.clientHeight;
}

function FrameMenu({ name, x, y, onClose }: MenuPlace & { onClose: () => void }) {
  const { view, update } = useView();
  return (
    <Popup label="Frame" at={{ x, y }} onClose={onClose}>
      <p class="clip">
        <strong>{displayName(name)}</strong>
      </p>
      {actionsOn(name, view).map(({ key, title, hint, change }) => (
        <button
          key={key}
          class="item"
          onClick={() => {
            onClose();
            update(change);
          }}
        >
          <span>
            {title} <span class="muted">{hint}</span>
          </span>
          <kbd>{key}</kbd>
        </button>
      ))}
    </Popup>
  );
}
