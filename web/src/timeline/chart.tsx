import { useRef, useState } from "preact/hooks";
import { useViewport } from "../browser/hooks";
import { Tooltip, type Pointer } from "../browser/tooltip";
import type { Point, Timeline, TimeRange } from "../data/source";
import { formatLevel } from "../text/quantity";
import { formatSpan } from "../text/time";
import { Axes, Curve, Plot } from "./plot";
import type { Span } from "./scales";

// A shorter drag, in CSS pixels, is a slip of the hand.
const MIN_DRAG = 5;

interface Props {
  timeline: Timeline;
  points: Point[];
  span: Span;
  onSelect: (range: TimeRange) => void;
}

/** The plot, with a tooltip under the pointer and dragging to choose a range. */
export function Chart({ timeline, points, span, onSelect }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const plot = new Plot(timeline, points, span, useViewport(container));
  const [pointer, setPointer] = useState<Pointer | null>(null);
  // A time rather than a position, because a live axis moves during the drag.
  const [anchor, setAnchor] = useState<number | null>(null);

  const timeUnder = ({ clientX }: Pointer) => plot.timeAt(clientX - container.current!.getBoundingClientRect().left);
  const spanTo = (start: number, end: number) => ({ from: Math.min(start, end), to: Math.max(start, end) });
  const time = pointer && timeUnder(pointer);
  const dragged = anchor !== null && time !== null ? spanTo(anchor, time) : null;
  const hovered = time === null ? undefined : points.find((at) => at.time <= time && time < at.time + timeline.step);

  function startDrag(event: PointerEvent) {
    if (event.button !== 0) return;
    container.current!.setPointerCapture(event.pointerId);
    setAnchor(timeUnder(event));
  }

  function endDrag(event: PointerEvent) {
    if (anchor === null) return;
    const { from, to } = spanTo(anchor, timeUnder(event));
    if (plot.x(to) - plot.x(from) >= MIN_DRAG) onSelect({ from: `${Math.floor(from)}`, to: `${Math.ceil(to)}` });
  }

  return (
    <div
      ref={container}
      class="chart"
      onPointerDown={startDrag}
      onPointerUp={endDrag}
      onLostPointerCapture={() => setAnchor(null)}
      onPointerMove={({ clientX, clientY }) => setPointer({ clientX, clientY })}
      onPointerLeave={() => setPointer(null)}
    >
      <svg role="img" aria-label="Timeline">
        <Axes plot={plot} />
        <Curve plot={plot} />
        {dragged && (
          <rect
            class="dragged"
            x={plot.x(dragged.from)}
            width={plot.x(dragged.to) - plot.x(dragged.from)}
            y={plot.top}
            height={plot.height}
          />
        )}
        {!dragged && hovered && (
          <circle cx={plot.x(hovered.time + timeline.step / 2)} cy={plot.y(hovered.value)} r="4" />
        )}
      </svg>
      {pointer && dragged && <Tooltip at={pointer}>{formatSpan(dragged.from, dragged.to)}</Tooltip>}
      {pointer && !dragged && hovered && (
        <Tooltip at={pointer}>
          <strong>{formatLevel(hovered.value, timeline)}</strong>
          <div class="muted">{formatSpan(hovered.time, hovered.time + timeline.step)}</div>
        </Tooltip>
      )}
    </div>
  );
}
