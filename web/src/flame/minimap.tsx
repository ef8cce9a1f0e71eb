import { useEffect, useRef, useState } from "preact/hooks";
import { usePixelRatio, useViewport } from "../browser/hooks";
import { layOut } from "./layout";
import { freshContext, type Looks } from "./paint";
import { ROOT } from "./tree";
import { useSlide, type SetZoom } from "./use-navigation";
import { sliceAt, type Slice } from "./zoom";

// In CSS pixels. A shorter drag is a click.
const MIN_DRAG = 4;
const MOST_ROWS = 400;

/** `grip` is where the pointer went down, and `moves` says whether that was on the slice in sight. */
interface Drag {
  grip: number;
  moves: boolean;
  slice: Slice;
}

/** The whole graph in small. Dragging over it chooses a slice, and dragging the slice moves it. */
export function Minimap({ looks, slice, onZoom }: { looks: Looks; slice: Slice; onZoom: SetZoom }) {
  const holder = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { width, height } = useViewport(holder);
  const pixelRatio = usePixelRatio();
  const [drag, setDrag] = useState<Drag | null>(null);
  const slide = useSlide(looks.tree, onZoom);
  useEffect(
    () => paintSmall(freshContext(canvas.current!, width, height, pixelRatio), looks),
    [looks, width, height, pixelRatio],
  );

  const under = ({ clientX }: PointerEvent) => (clientX - holder.current!.getBoundingClientRect().left) / width;
  const size = slice.to - slice.from;

  function onPointerDown(event: PointerEvent) {
    if (event.button !== 0) return;
    holder.current!.setPointerCapture(event.pointerId);
    const grip = under(event);
    setDrag({ grip, moves: size < 1 && slice.from <= grip && grip <= slice.to, slice });
  }

  function onPointerMove(event: PointerEvent) {
    if (!drag) return;
    const at = Math.min(Math.max(under(event), 0), 1);
    if (drag.moves) slide(sliceAt(drag.slice.from + at - drag.grip, size));
    else setDrag({ ...drag, slice: sliceAt(Math.min(at, drag.grip), Math.abs(at - drag.grip)) });
  }

  function onPointerUp(event: PointerEvent) {
    if (!drag || drag.moves) return;
    const isClick = Math.abs(under(event) - drag.grip) * width < MIN_DRAG;
    slide(isClick ? sliceAt(drag.grip - size / 2, size) : drag.slice);
  }

  const shown = drag && !drag.moves ? drag.slice : slice;
  return (
    <div
      ref={holder}
      class="minimap"
      title="The whole graph. Drag to choose a part."
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onPointerUp={onPointerUp}
      onLostPointerCapture={() => setDrag(null)}
    >
      <canvas ref={canvas} role="img" aria-label="Minimap" />
      {shown.to - shown.from < 1 && (
        <i style={{ left: `${100 * shown.from}%`, width: `${100 * (shown.to - shown.from)}%` }} />
      )}
    </div>
  );
}

function paintSmall(context: CanvasRenderingContext2D, { tree, colourOf }: Looks) {
  const { width, height } = context.canvas;
  const rows = layOut(tree, ROOT, width / 2).slice(1, MOST_ROWS);
  const rowHeight = height / Math.max(rows.length, 8);
  rows.forEach((boxes, row) => {
    for (const box of boxes) {
      context.fillStyle = colourOf(box.node);
      context.fillRect(2 * box.x, Math.floor(row * rowHeight), 2 * box.width, Math.ceil(rowHeight));
    }
  });
}
