import type { TimeRange } from "../data/source";

export const PRESETS = ["5m", "15m", "1h", "6h", "24h", "7d"];

export function presetRange(preset: string): TimeRange {
  return { from: `now-${preset}`, to: "now" };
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
