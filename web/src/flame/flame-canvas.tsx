import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useDarkTheme, usePixelRatio, useViewport } from "../browser/hooks";
import { Tooltip, type Pointer } from "../browser/tooltip";
import type { Summary } from "../data/source";
import { formatRate, formatShare, formatValue } from "../text/quantity";
import { DARK, LIGHT } from "./colours";
import { layOut, nodeAt, ROW_HEIGHT } from "./layout";
import { paint } from "./paint";
import { nameOf, type FlameTree } from "./tree";

interface Props {
  tree: FlameTree;
  summary: Summary;
  focus: number;
  emphasis: boolean[] | null;
  onZoom: (node: number) => void;
}

/** The graph itself: a canvas that stays in place while a box of the graph's full height scrolls behind it. */
export function FlameCanvas({ tree, summary, focus, emphasis, onZoom }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const viewport = useViewport(scroller);
  const pixelRatio = usePixelRatio();
  const theme = useDarkTheme() ? DARK : LIGHT;
  const [pointer, setPointer] = useState<Pointer | null>(null);
  const rows = useMemo(() => layOut(tree, focus, viewport.width), [tree, focus, viewport.width]);

  function nodeUnder({ clientX, clientY }: Pointer): number | null {
    const { left, top } = scroller.current!.getBoundingClientRect();
    return nodeAt(rows, clientX - left, clientY - top + viewport.scrollTop);
  }
  const hovered = pointer && nodeUnder(pointer);

  useLayoutEffect(
    () => paint(canvas.current!, { tree, rows, focus, hovered, emphasis, theme, viewport, pixelRatio }),
    [rows, hovered, emphasis, theme, viewport, pixelRatio],
  );
  useLayoutEffect(() => revealRow(scroller.current!, tree.depth[focus]), [tree.depth[focus], viewport.width]);

  function onClick(event: MouseEvent) {
    const node = nodeUnder(event);
    if (node !== null) onZoom(node);
  }

  return (
    <div ref={scroller} class="flame-scroller">
      <div style={{ height: `${rows.length * ROW_HEIGHT}px` }}>
        <canvas
          ref={canvas}
          class={hovered === null ? "" : "over-frame"}
          role="img"
          aria-label="Flame graph"
          onPointerMove={({ clientX, clientY }) => setPointer({ clientX, clientY })}
          onPointerLeave={() => setPointer(null)}
          onClick={onClick}
        />
      </div>
      {pointer && hovered !== null && (
        <Tooltip at={pointer}>
          <FrameDetails tree={tree} node={hovered} summary={summary} />
        </Tooltip>
      )}
    </div>
  );
}

/** Scrolls only if the row is out of sight, so that a clicked frame stays under the pointer. */
function revealRow(scroller: HTMLElement, row: number) {
  const top = row * ROW_HEIGHT;
  const isVisible = top + ROW_HEIGHT > scroller.scrollTop && top < scroller.scrollTop + scroller.clientHeight;
  if (!isVisible) scroller.scrollTop = top - 2 * ROW_HEIGHT;
}

function FrameDetails({ tree, node, summary }: { tree: FlameTree; node: number; summary: Summary }) {
  const row = (title: string, value: number) => (
    <tr>
      <th>{title}</th>
      <td>
        {formatValue(value, summary.unit)}
        {summary.work && "/op"}
      </td>
      <td>{formatShare(value, summary.total)}</td>
      {typeof summary.rate === "number" && <td>{formatRate(value, summary)}</td>}
    </tr>
  );
  return (
    <>
      <strong>{nameOf(tree, node)}</strong>
      {tree.inlined[node] === 1 && <div class="muted">Inlined into its caller</div>}
      <table>
        <tbody>
          {row("Total", tree.total[node])}
          {row("Self", tree.self[node])}
        </tbody>
      </table>
    </>
  );
}
