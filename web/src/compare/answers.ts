// What /api/v1/diff answers: see docs/openapi.yaml.
import type { Match, Measure, Scale } from "../data/answers";
import type { Scaled } from "../text/change";

export type Side = "base" | "target";
export const SIDES: Side[] = ["base", "target"];
export const SIDE_TITLES = { base: "Base", target: "Target" };

export interface Change {
  base: number;
  target: number;
  delta: number;
  /** 95%, of `delta`. */
  interval: [number, number];
  least_detectable: number;
  significant: boolean;
  /** On the comparison's `split_scale`. */
  split?: { calls: number; per_call: number };
}

export interface Finding extends Change {
  function: string;
  /** The functions below it in which the change showed. */
  through: string[];
}

export interface SideSummary {
  runs: number;
  kind_of_run: string;
  profiles: number;
  exposure: number;
  work?: number;
  split_exposure?: number;
  odd_runs: string[];
}

export interface ListedSide {
  function: string;
  file: string;
  total: number;
  /** Null if no source was found. */
  path: string | null;
  revision: string | null;
  doubt: string | null;
}

export interface ListedLine {
  line: number;
  text: string | null;
  total: number;
}

export interface Listing extends Record<Side, ListedSide | null> {
  frames: string[];
  rows: (Record<Side, ListedLine | null> & { paired: boolean })[];
}

/** The printed figures of a bill are rounded together, and add up. */
interface Printed {
  printed: string;
  printed_percent: string;
}

export interface BillPart extends Printed {
  kind: "replicas" | "traffic" | "function" | "other_functions" | "gc" | "unexplained";
  function?: string;
  title: string;
  note: string;
}

export interface Bill extends Printed, Record<Side, { from: number; to: number; printed: string }> {
  headline: string;
  empty_side?: Side;
  parts: BillPart[];
  printed_unit: string;
}

export interface Report extends Measure, Record<Side, SideSummary> {
  /** Of two stored times. */
  bill?: Bill;
  scale: Scale;
  split_scale?: Scale;
  types: string[];
  provisional: boolean;
  total: Change;
  /** The same without the odd runs, if there are any. */
  usual_total?: Change;
  findings: Finding[];
  matches: Match[];
  listings: Listing[];
  warnings: string[];
}

export function scaledOf(report: Report): Scaled {
  return { ...report, exposure: report.base.exposure };
}

export function volumeOf({ work = 0, split_exposure = 1 }: SideSummary): number {
  return work / split_exposure;
}

/** If the work is much the same, all of a change is in the cost of each call. */
export function showsSplit({ base, target }: Report): boolean {
  return Math.abs(volumeOf(target) / volumeOf(base) - 1) >= 0.01;
}

export function splitScaledOf(report: Report): Scaled {
  return { ...report, scale: report.split_scale ?? "raw", exposure: report.base.split_exposure ?? 1 };
}
