import type { Selection, Timeline, TimeRange } from "../data/source";
import { isLive } from "../state/range";
import { formatLevel, formatValue } from "../text/quantity";
import { formatSpan } from "../text/time";
import { typeTitle } from "../text/type-names";
import { Chart } from "./chart";
import { liveSpan } from "./scales";
import "./timeline.css";

interface Props {
  timeline: Timeline;
  selection: Selection;
  onSelect: (range: TimeRange) => void;
}

export function TimelinePanel({ timeline, selection, onSelect }: Props) {
  const points = timeline.series.at(0)?.points ?? [];
  const span = isLive(selection) ? liveSpan(timeline, points) : timeline;
  const total = formatValue(timeline.total, timeline.unit);
  return (
    <section class="panel timeline-panel">
      <header>
        <h2>{typeTitle(selection.type)}</h2>
        <strong class="headline">{timeline.rate === null ? total : formatLevel(timeline.rate, timeline)}</strong>
        <span class="muted">
          {timeline.kind === "gauge" ? "on average" : timeline.rate === null ? "in all" : `on average, ${total} in all`}
        </span>
        <span class="muted timeline-note">
          {span.from > timeline.from && "No earlier data in this range · "}
          {formatSpan(span.from, span.to)} · Drag to narrow
        </span>
      </header>
      <Chart timeline={timeline} points={points} span={span} onSelect={onSelect} />
    </section>
  );
}
