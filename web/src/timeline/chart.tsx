import { useMemo, useRef, useState } from "preact/hooks";
import { useViewport } from "../browser/hooks";
import { Tooltip, type Pointer } from "../browser/tooltip";
import type { Span } from "../data/answers";
import { formatSpan } from "../text/time";
import type { Deploy } from "./deploys";
import { Axes, Curves, DeployMarks, Plot, SecondAxis, type Series } from "./plot";

// A shorter drag, in CSS pixels, is a slip of the hand.
const MIN_DRAG = 5;
const MOST_READINGS = 8;

interface Props {
  label: string;
  series: Series;
  /** Drawn against an axis of its own. */
  overlay: Series | null;
  deploys: Deploy[];
  span: Span;
  /** The name of a line that is to stand out. */
  lit: string;
  onSelect: (span: Span) => void;
}

/** The plot, with a tooltip under the pointer and dragging to choose a range. */
export function Chart({ label, series, overlay, deploys, span, lit, onSelect }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const size = useViewport(container);
  const [plot, second] = useMemo(
    () => [new Plot(series, span, size, overlay !== null), overlay && new Plot(overlay, span, size, true)] as const,
    [series, overlay, span, size],
  );
  const drawing = useMemo(
    () => (
      <>
        <Axes plot={plot} />
        <Curves plot={plot} kind={series.lines.length > 1 ? "plain" : "filled"} lit={lit} />
        {second && <SecondAxis plot={second} />}
        {second && <Curves plot={second} kind="dashed" />}
        <DeployMarks plot={plot} deploys={deploys} />
      </>
    ),
    [plot, lit],
  );
  const [pointer, setPointer] = useState<Pointer | null>(null);
  // A time rather than a position, because a live axis moves during the drag.
  const [anchor, setAnchor] = useState<number | null>(null);

  const timeUnder = ({ clientX }: Pointer) => plot.timeAt(clientX - container.current!.getBoundingClientRect().left);
  const spanTo = (start: number, end: number) => ({ from: Math.min(start, end), to: Math.max(start, end) });
  const time = pointer && timeUnder(pointer);
  const dragged = anchor !== null && time !== null ? spanTo(anchor, time) : null;
  const readings = time === null || dragged ? [] : readingsOf(second ? [plot, second] : [plot], time);
  const bucket = readings.at(0)?.point.time;

  function startDrag(event: PointerEvent) {
    if (event.button !== 0) return;
    container.current!.setPointerCapture(event.pointerId);
    setAnchor(timeUnder(event));
  }

  function endDrag(event: PointerEvent) {
    if (anchor === null) return;
    const chosen = spanTo(anchor, timeUnder(event));
    if (plot.x(chosen.to) - plot.x(chosen.from) >= MIN_DRAG) onSelect(chosen);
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
      <svg role="figure" aria-label={label}>
        {drawing}
        {dragged && (
          <rect
            class="dragged"
            x={plot.x(dragged.from)}
            width={plot.x(dragged.to) - plot.x(dragged.from)}
            y={plot.top}
            height={plot.height}
          />
        )}
        {readings.map(({ on, line, point }, index) => (
          <circle
            key={index}
            cx={on.x(point.time + on.series.step / 2)}
            cy={on.y(point.value)}
            r="3.5"
            style={{ fill: line.colour }}
          />
        ))}
      </svg>
      {pointer && dragged && <Tooltip at={pointer}>{formatSpan(dragged.from, dragged.to)}</Tooltip>}
      {pointer && bucket !== undefined && (
        <Tooltip at={pointer}>
          <div class="muted">{formatSpan(bucket, bucket + series.step)}</div>
          <Readings readings={readings} />
          {deploys
            .filter((deploy) => deploy.time === bucket)
            .map(({ version }) => (
              <div key={version}>Deploy of {version}</div>
            ))}
          <div class="tooltip-note">Drag to choose a range</div>
        </Tooltip>
      )}
    </div>
  );
}

function readingsOf(plots: Plot[], time: number) {
  return plots.flatMap((on) =>
    on
      .readingsAt(time)
      .slice(0, MOST_READINGS)
      .map((reading) => ({ on, ...reading })),
  );
}

function Readings({ readings }: { readings: ReturnType<typeof readingsOf> }) {
  return (
    <table>
      <tbody>
        {readings.map(({ on, line, point }, index) => (
          <tr key={index}>
            <th>
              <i class="swatch" style={{ background: line.colour }} /> {line.name}
            </th>
            <td>
              <strong>{on.series.format(point.value)}</strong>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
