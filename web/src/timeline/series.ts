// What the server answers, as lines to draw.
import type { Measure, MetricTimeline, Point, Timeline } from "../data/answers";
import { NO_VALUE } from "../data/source";
import { formatLevel, formatShare, levelUnit } from "../text/quantity";
import type { Series } from "./plot";

// Okabe and Ito's hues, which people with any common colour blindness can tell apart. Further lines are grey.
export const COLOURS = ["#d55e00", "#0a7fc2", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#b5a800", "var(--text)"];
const GREY = "color-mix(in srgb, var(--muted) 45%, transparent)";

export const NAMED_LINES = COLOURS.length;

function mean(points: Point[]): number {
  return points.reduce((sum, { value }) => sum + Math.abs(value), 0) / points.length || 0;
}

/** The highest lines come first and get the colours, which go by name so that they stay put from one refresh to the next. */
export function seriesOf(
  timeline: Measure & Pick<Timeline, "series" | "step">,
  split: string,
  asShare: boolean,
): Series {
  const lines = timeline.series
    .map(({ labels, points }) => ({
      name: split && (labels[split] ?? NO_VALUE),
      points: asShare ? points.map(({ time, share = 1 }) => ({ time, value: share })) : points,
    }))
    .sort((a, b) => mean(b.points) - mean(a.points));
  const named = lines
    .slice(0, NAMED_LINES)
    .map(({ name }) => name)
    .sort();
  return {
    lines: lines.map((line) => ({
      ...line,
      colour: split ? (COLOURS[named.indexOf(line.name)] ?? GREY) : "var(--ember)",
    })),
    step: timeline.step,
    format: (value) => (asShare ? formatShare(value, 1).replace(".0%", "%") : formatLevel(value, timeline)),
    unitOf: (value) => (asShare ? 0.01 : levelUnit(value, timeline)),
  };
}

export function overlayOf({ name, unit, kind, step, points }: MetricTimeline): Series {
  const measure = { type: name, unit, kind: kind === "rate" ? "counter" : "gauge" } as const;
  return {
    lines: [{ name, colour: "var(--cool)", points }],
    step,
    format: (value) => formatLevel(value, measure),
    unitOf: (value) => levelUnit(value, measure),
  };
}
