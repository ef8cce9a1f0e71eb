import type { FlameGraph } from "../data/answers";
import { changeSummary } from "../text/change";
import { formatShare, formatValue, hasScale } from "../text/quantity";

/** What src/report/export_svg.cc puts into the file for its script. */
export interface Figure extends FlameGraph {
  /** Indexed like `names`: the name as it is shown, or "" where that is the name itself. */
  labels: string[];
  /** Indexed like `names`: the class that gives the colour. */
  colours: string[];
  /** In pixels. `top` is where the first row starts. */
  top: number;
  row_height: number;
}

/** Counts stay exact: there is no table beside the figure to look them up in. */
export function formatAmount(value: number, { unit, work }: Figure): string {
  const digits = Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 };
  const count = value.toLocaleString("en", digits) + (unit === "count" || unit === "" ? "" : ` ${unit}`);
  return (hasScale(unit) ? formatValue(value, unit) : count) + (work ? "/op" : "");
}

/** Such as "main.parse (1.2 s, 12.0%)". */
export function describe(node: number, figure: Figure): string {
  const total = figure.nodes.total[node];
  const figures = changeSummary(figure, node) ?? `${formatAmount(total, figure)}, ${formatShare(total, figure.total)}`;
  return `${figure.names[figure.nodes.name[node]]} (${figures})`;
}

/** A class of colours.css. */
export function colourOf(node: number, { nodes, colours }: Figure): string {
  const change = nodes.change?.[node];
  if (change === undefined) return colours[nodes.name[node]];
  return change === 0 ? "same" : `${change > 0 ? "up" : "down"}${Math.abs(change)}`;
}
