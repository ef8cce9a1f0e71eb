import type { FlameGraph } from "../data/answers";
import { anyOf, flameParameters, stackParameters } from "../data/api-source";
import { askFile, askJson, LONG_WAIT, type Parameters } from "../data/http";
import { originOf } from "../data/selector";
import type { FlameRequest, Selection } from "../data/source";
import type { View } from "../state/view";
import { SIDES, type Listing, type Report, type Side } from "./answers";

export type DiffFormat = "svg" | "html" | "markdown";

/** One comparison. */
export interface CompareSource {
  /** As JSON, it changes whenever the question does. A new `tick` asks for a quiet refresh. */
  key: unknown;
  tick: unknown;
  /** Null in an exported file, which can be asked nothing new. */
  download: ((format: DiffFormat) => Promise<Blob>) | null;
  report(signal: AbortSignal): Promise<Report>;
  graph(request: FlameRequest, signal: AbortSignal): Promise<FlameGraph>;
  lines(name: string, signal: AbortSignal): Promise<Listing[]>;
}

/** A side that has files is not read from the store. */
export type SideFiles = Record<Side, File[]>;
export const NO_FILES: SideFiles = { base: [], target: [] };

// Of the findings that may be chance.
const MOST_HINTS = 8;

function parametersOf(view: View, selection: Selection, files: SideFiles): Parameters {
  const queries = { base: view.base || view.query, target: view.query };
  const takesRange = (side: Side) => files[side].length === 0 && !originOf(queries[side]);
  const baseTime = view.offset ? { base_offset: view.offset } : { base_from: view.base_from, base_to: view.base_to };
  const list = (items: string[]) => items.length > 0 && JSON.stringify(items);
  return {
    ...stackParameters(selection),
    ...(!SIDES.some(takesRange) && { from: "", to: "" }),
    base: files.base.length === 0 && view.base,
    ...(takesRange("base") && baseTime),
    scale: view.scale,
    work: view.work,
    show_from: anyOf(view.root),
    match: view.verbatim && "false",
    same: list(view.same),
    apart: list(view.apart),
  };
}

/** `selection` is the target, with its times resolved. The server keeps no file, so each request sends them again. */
export function serverSource(view: View, selection: Selection, files: SideFiles): CompareSource {
  const parameters = parametersOf(view, selection, files);
  const body = new FormData();
  SIDES.forEach((side) => files[side].forEach((file) => body.append(side, file)));
  const sent = SIDES.map((side) => files[side].map(({ name, size, lastModified }) => [name, size, lastModified]));
  const options = { seconds: LONG_WAIT, ...(sent.flat().length > 0 && { method: "POST", body }) };
  const ask = <T>(route: string, more: Parameters, signal: AbortSignal) =>
    askJson<T>(route, { ...parameters, ...more }, { ...options, signal });
  return {
    key: [{ ...parameters, from: view.from, to: view.to }, sent],
    tick: sent.every((side) => side.length > 0) ? "" : `${selection.from} ${selection.to}`,
    download: (format) => askFile("diff", { ...parameters, format }, options),
    report: (signal) => ask("diff", { limit: MOST_HINTS }, signal),
    graph: (request, signal) => ask("diff/flamegraph", flameParameters(request), signal),
    lines: async (name, signal) => (await ask<Report>("diff/lines", { function: name, exact: true }, signal)).listings,
  };
}

/** What src/report/comparison_json.cc puts into an exported page. */
export interface ExportedComparison {
  report: Report & { title: string };
  graph: FlameGraph;
  inverted: FlameGraph;
}

export function exportedSource({ report, graph, inverted }: ExportedComparison): CompareSource {
  return {
    key: null,
    tick: null,
    download: null,
    report: () => Promise.resolve(report),
    graph: ({ invert }) => Promise.resolve(invert ? inverted : graph),
    lines: (name) => Promise.resolve(report.listings.filter(({ frames }) => frames.includes(name))),
  };
}
