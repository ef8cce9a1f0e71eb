// How the figures of a comparison are put. src/report/comparison_words.cc does the same for the terminal.
import type { FlameGraph, Measure, Scale } from "../data/answers";
import { formatLevel, formatShare, formatValue } from "./quantity";

/** Every value of a comparison is on the base's scale, and is shown divided by the exposure. */
export interface Scaled extends Measure {
  scale: Scale;
  exposure: number;
}

const PHRASES = {
  raw: "per run",
  share: "as a share of each side",
  rate: "per second and process",
  work: "per unit of work",
};

export function scalePhrase({ scale, kind }: Scaled): string {
  return scale === "rate" && kind === "gauge" ? "per process" : PHRASES[scale];
}

export function formatScaled(value: number, scaled: Scaled): string {
  const each = value / scaled.exposure;
  if (scaled.scale === "share") return formatShare(each, 1);
  return scaled.scale === "rate"
    ? formatLevel(each, scaled)
    : formatValue(each, scaled.unit) + (scaled.scale === "work" && each !== 0 ? "/op" : "");
}

export function formatSigned(value: number, scaled: Scaled): string {
  return (value < 0 ? "−" : "+") + formatScaled(Math.abs(value), scaled);
}

/** What is left of a difference of two sums that should be equal. */
const ROUNDING = 1e-9;

export function formatPercent(part: number): string {
  const percent = Math.abs(100 * part);
  return `${percent.toFixed(percent < 9.95 ? 1 : 0)}%`;
}

/** Such as "+12%", "new" or "gone". */
export function formatRelative(base: number, target: number): string {
  const nothing = ROUNDING * (Math.abs(base) + Math.abs(target));
  if (Math.abs(target - base) <= nothing) return "0%";
  if (Math.abs(base) <= nothing) return "new";
  if (Math.abs(target) <= nothing) return "gone";
  return (target < base ? "−" : "+") + formatPercent((target - base) / base);
}

/** The target's part of a value that is of both sides. */
export function targetOf(both: number, base: number): number {
  return Math.abs(both - base) <= ROUNDING * Math.abs(both) ? 0 : both - base;
}

export const CHANGE_HEADINGS = ["", "Base", "Target", "Change"];

/** The cells of a frame's total and self under those headings, or null if the graph is no comparison. */
export function changeRows(graph: FlameGraph, node: number): string[][] | null {
  const { scale, exposure = 1, nodes } = graph;
  if (!scale || !nodes.base_total || !nodes.base_self) return null;
  const scaled = { ...graph, scale, exposure };
  const row = (title: string, both: number, base: number) => {
    const target = targetOf(both, base);
    return [title, formatScaled(base, scaled), formatScaled(target, scaled), formatRelative(base, target)];
  };
  return [
    row("Total", nodes.total[node], nodes.base_total[node]),
    row("Self", nodes.self[node], nodes.base_self[node]),
  ];
}

/** Such as "1.2 s to 1.8 s, +50%". */
export function changeSummary(graph: FlameGraph, node: number): string | null {
  const total = changeRows(graph, node)?.[0];
  return total ? `${total[1]} to ${total[2]}, ${total[3]}` : null;
}
