import type { Measure, Summary } from "../data/answers";

type Scale = [size: number, suffix: string][];

const COUNTS: Scale = [
  [1, ""],
  [1e3, "k"],
  [1e6, "M"],
  [1e9, "G"],
  [1e12, "T"],
  [1e15, "P"],
  [1e18, "E"],
];
const BYTES: Scale = [" B", " KiB", " MiB", " GiB", " TiB", " PiB"].map((suffix, power) => [1024 ** power, suffix]);
const TIMES: Scale = [
  [1, " ns"],
  [1e3, " µs"],
  [1e6, " ms"],
  [1e9, " s"],
  [60e9, " min"],
  [3600e9, " h"],
];

const NANOSECONDS_PER_SECOND = 1e9;

// Files spell their units in all the ways that src/profile/profile.cc knows.
const SCALES = new Map<string, Scale>([
  ...Object.entries({ nanosecond: 1, microsecond: 1e3, millisecond: 1e6, second: 1e9 }).flatMap(
    ([name, length], index) => {
      const scale: Scale = TIMES.map(([size, suffix]) => [size / length, suffix]);
      return [name, `${name}s`, ["ns", "us", "ms", "s"][index]].map((unit) => [unit, scale] as const);
    },
  ),
  ["byte", BYTES],
  ["bytes", BYTES],
]);

/** Whether it is a unit of time or of size. */
export function hasScale(unit: string): boolean {
  return SCALES.has(unit);
}

function scaleStep(value: number, unit: string): Scale[number] {
  const scale = SCALES.get(unit) ?? COUNTS;
  // A value that would be rounded up to the next step belongs to it: "1 s", not "1000 ms".
  return scale.filter(([size]) => Math.abs(value) >= size * 0.9995).at(-1) ?? scale[0];
}

/** Three significant digits, with no trailing zeros. */
function formatNumber(value: number): string {
  return String(Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3)));
}

export function formatValue(value: number, unit: string): string {
  if (value === 0) return "0";
  const [size, suffix] = scaleStep(value, unit);
  const unitName = hasScale(unit) || ["count", ""].includes(unit) ? "" : ` ${unit}`;
  return formatNumber(value / size) + suffix + unitName;
}

/** Only CPU time makes cores. Time spent waiting stays seconds per second. */
function isCpuTime({ type, unit }: Measure): boolean {
  return type === "cpu" && unit === "nanoseconds";
}

/** A counter's units per second, or a gauge's level: what a timeline plots. */
export function formatLevel(level: number, measure: Measure): string {
  if (measure.kind === "gauge" || level === 0) return formatValue(level, measure.unit);
  if (!isCpuTime(measure)) return `${formatValue(level, measure.unit)}/s`;
  const cores = formatNumber(level / NANOSECONDS_PER_SECOND);
  return cores === "1" ? "1 core" : `${cores} cores`;
}

/** The size, in the measure's own unit, of the unit in which `formatLevel` writes this level. */
export function levelUnit(level: number, measure: Measure): number {
  return isCpuTime(measure) ? NANOSECONDS_PER_SECOND : scaleStep(level, measure.unit)[0];
}

/** The rate of one part of a selection, or "" where it has none. */
export function formatRate(value: number, summary: Summary): string {
  if (typeof summary.rate !== "number" || summary.total === 0) return "";
  return formatLevel((summary.rate * value) / summary.total, summary);
}

export function formatShare(value: number, total: number): string {
  if (total === 0) return "–";
  const percent = (100 * value) / total;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return `${percent.toFixed(percent >= 99.95 ? 0 : 1)}%`;
}

/** Of the whole selection, whatever is focused on or hidden. */
export function shareOf(value: number, summary: Summary): string {
  return formatShare(value, summary.unfiltered_total ?? summary.total);
}

/** A part of a selection in the terms that mean most: cores or a rate where there is one, or else the amount. */
export function formatCost(value: number, summary: Summary): string {
  return formatRate(value, summary) || formatValue(value, summary.unit) + (summary.work ? "/op" : "");
}

export function formatCount(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;
}
