import type { Span } from "../data/answers";
import type { TimeRange } from "../data/source";

export const PRESETS = ["5m", "15m", "1h", "6h", "24h", "7d"];

export function presetRange(preset: string): TimeRange {
  return { from: `now-${preset}`, to: "now" };
}

/** The whole seconds that hold a span. */
export function fixedRange({ from, to }: Span): TimeRange {
  return { from: `${Math.floor(from)}`, to: `${Math.ceil(to)}` };
}

/** Twice as long, around the same middle, but not into the future. */
export function widened({ from, to }: Span, now: number): TimeRange {
  const end = Math.min(to + (to - from) / 2, Math.max(to, now));
  return fixedRange({ from: end - 2 * (to - from), to: end });
}

/** Whether the range moves with the clock. */
export function isLive({ from, to }: TimeRange): boolean {
  return from.startsWith("now") || to.startsWith("now");
}

/** Milliseconds between refreshes of a live range. A long range changes slowly and costs more to load. */
export function refreshDelay(rangeSeconds: number): number {
  const delaySeconds = Math.min(Math.max(rangeSeconds / 300, 5), 300);
  return delaySeconds * 1000;
}

const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86400, w: 604800 };

function roughTime(text: string, now: number): number {
  const relative = /^now(?:-(\d+)([smhdw]))?$/.exec(text);
  if (relative) return relative[1] ? now - Number(relative[1]) * SECONDS[relative[2]] : now;
  return /^[\d.]+$/.test(text) ? Number(text) : Date.parse(text) / 1000;
}

/** The range by the browser's clock, for the calendar. Null for a form that only the server reads. */
export function roughSpan(range: TimeRange, now: number): Span | null {
  const span = { from: roughTime(range.from, now), to: roughTime(range.to, now) };
  return [span.from, span.to].every((time) => time >= 0 && time < 1e11) ? span : null;
}
