import type { Point, Span, Timeline } from "../data/answers";
import { formatDay, formatMinute, formatSecond } from "../text/time";

const MINUTE = 60;
const HOUR = 3600;
const DAY = 86400;
const SHORTEST_LIVE_SPAN = 30;
const TICK_STEPS = [
  1,
  2,
  5,
  10,
  15,
  30,
  ...[1, 2, 5, 10, 15, 30].map((n) => n * MINUTE),
  ...[1, 2, 3, 6, 12, 24].map((n) => n * HOUR),
];

/** The part of a live range worth drawing. When the data is young it would be a sliver, so the axis starts with it. */
export function liveSpan({ from, to }: Span, points: Point[]): Span {
  const start = Math.min(points.at(0)?.time ?? from, to - SHORTEST_LIVE_SPAN);
  return { from: start > (from + to) / 2 ? start : from, to };
}

/** Splits points where a bucket is missing, so that a gap is drawn as a gap. */
export function unbrokenRuns(points: Point[], step: Timeline["step"]): Point[][] {
  const runs: Point[][] = [];
  points.forEach((point, index) => {
    if (index === 0 || point.time - points[index - 1].time > step * 1.5) runs.push([]);
    runs[runs.length - 1].push(point);
  });
  return runs;
}

/** Round values, ascending, that enclose `low`, `high` and zero. They are round when divided by `unit`. */
export function valueTicks(low: number, high: number, unit: number): number[] {
  const [bottom, top] = [Math.min(low, 0) / unit, Math.max(high, 0) / unit];
  if (bottom === top) return [0, unit];
  const rough = (top - bottom) / 3;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.floor(bottom / step);
  return Array.from({ length: Math.ceil(top / step) - first + 1 }, (_, index) => (first + index) * step * unit);
}

/** About `count` marks or fewer, on round local times. */
export function timeTicks({ from, to }: Span, count: number): { time: number; label: string }[] {
  const rough = (to - from) / Math.max(count, 1);
  const step = TICK_STEPS.find((seconds) => seconds >= rough) ?? Math.ceil(rough / DAY) * DAY;
  const zone = -new Date(from * 1000).getTimezoneOffset() * MINUTE;
  const ticks = [];
  for (let local = Math.ceil((from + zone) / step) * step; local - zone <= to; local += step) {
    const time = local - zone;
    // Naming the day by its noon keeps it right across a change to or from summer time.
    const label =
      local % DAY === 0 ? formatDay(time + DAY / 2) : step < MINUTE ? formatSecond(time) : formatMinute(time);
    ticks.push({ time, label });
  }
  return ticks;
}
