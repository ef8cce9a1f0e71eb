// What a DataSource answers. These are the API's own shapes: see docs/openapi.yaml.
import type { Code } from "../instructions/code";

/** In Unix seconds. */
export interface Span {
  from: number;
  to: number;
}

export interface Service {
  name: string;
  processes: number;
}

export interface Measure {
  type: string;
  unit: string;
  /** A counter is summed over time. A gauge is summed over processes and averaged over time. */
  kind: "counter" | "gauge";
}

export interface ProfileType extends Measure {
  id: string;
  /** Set where the profile itself says which type to show first. */
  is_default?: boolean;
}

export interface Label {
  name: string;
  /** Null if there are too many to count. */
  value_count: number | null;
  on_samples: boolean;
}

/** With the range as it was resolved, if there is a store. */
export interface Labels extends Partial<Span> {
  labels: Label[];
}

export interface LabelValues {
  values: { value: string; processes?: number }[];
  has_more: boolean;
}

/** What is known of stored profiles, and not of files. */
export interface Coverage extends Span {
  processes: number;
  /** Units per second of the whole selection, counting covered time only; null for a gauge. */
  rate: number | null;
  gaps: Span[];
  /** A gauge is then the sum of one profile of each process, and no average. */
  snapshots?: boolean;
}

/** What every report says about its selection. */
export interface Summary extends Measure, Partial<Coverage> {
  total: number;
  /** Set if focusing or hiding changed the total. */
  unfiltered_total?: number;
  profiles: number;
  /** If set, every value is divided by this many operations. */
  work?: number;
  warnings: string[];
}

export interface Cost {
  self: number;
  total: number;
}

export interface TopRow extends Cost {
  name: string;
  /** Both are there if the rows are functions. */
  package?: string;
  file?: string;
}

/** Two spellings of one frame, or with one of them null, a frame that was taken out of the stacks. */
export interface Match {
  base: string | null;
  target: string | null;
  kind: "respelt" | "moved" | "renumbered" | "renamed" | "inserted" | "removed" | "inlined" | "stated";
  confidence: number;
  evidence: string;
}

export type Scale = "raw" | "share" | "rate" | "work";

export interface Top extends Summary {
  /** From earlier versions to the last, if they were matched. */
  matches?: Match[];
  functions: TopRow[];
  categories: { name: string; total: number }[];
}

/** Parallel arrays in depth-first order. Node 0 is the root, and its parent is -1. */
export interface FlameNodes {
  parent: number[];
  /** An index into `names`. */
  name: number[];
  self: number[];
  /** Includes descendants that were left out for being small. */
  total: number[];
  inlined: number[];
  /** Absent if none is. */
  folded?: number[];
  /** In a comparison, `self` and `total` are of both sides together, and these are the base's part. */
  base_self?: number[];
  base_total?: number[];
  /** From -4, which is gone, over 0, which may be chance, to 4, which is new. */
  change?: number[];
}

export interface FlameGraph extends Summary {
  names: string[];
  packages: string[];
  nodes: FlameNodes;
  omitted_nodes: number;
  /** The value of all the stacks that match the search, if there was one. */
  matched?: number;
  /** Of a comparison. */
  scale?: Scale;
  exposure?: number;
}

export interface Call {
  /** Indexes into `functions`. */
  caller: number;
  callee: number;
  total: number;
  /** Always through functions that were left out. */
  indirect: boolean;
}

export interface CallGraph extends Summary {
  functions: (TopRow & { package: string })[];
  calls: Call[];
  function_count: number;
}

export interface BreakdownRow {
  /** Empty for what lacks the label. */
  value: string;
  total: number;
  /** Of all that the selection has with this value, from 0 to 1. */
  share: number;
  /** The rest are known of stored profiles only. */
  level?: number;
  profiles?: number;
  score?: number;
  unusual?: boolean;
}

export interface Breakdown extends Summary {
  label: string;
  values: BreakdownRow[];
  value_count: number;
}

export interface SourceText {
  path: string;
  revision: string | null;
  /** Why the text seems not to be what was profiled, and why it may be another file. */
  mismatch: string | null;
  doubt: string | null;
  first_line: number;
  lines: string[];
}

export interface LineCost extends Cost {
  /** Zero holds what the profile gives no line for. */
  line: number;
  objects?: number;
  calls: { name: string; total: number }[];
}

export interface FunctionLines extends Cost {
  name: string;
  file: string;
  start_line: number;
  lines: LineCost[];
  source?: SourceText | null;
}

export interface Lines extends Summary {
  /** Several, if functions of this name are in several files. */
  functions: FunctionLines[];
  source_configured: boolean;
  revision_label?: string | null;
  revisions?: { value: string; total: number }[];
  revision?: string | null;
}

export interface Point {
  /** The start of the bucket, in Unix seconds. */
  time: number;
  /** Units per second for a counter, the level for a gauge. */
  value: number;
  /** In a function's history: its part of the selection, from 0 to 1. */
  share?: number;
}

export interface Timeline extends Omit<Summary, keyof Coverage>, Coverage {
  /** Seconds in a bucket. Buckets without data are left out. */
  step: number;
  series: { labels: Record<string, string>; points: Point[] }[];
}

/** A Prometheus series of the targets. */
export interface Metric {
  name: string;
  unit: string;
  kind: "rate" | "level" | "average";
}

export interface MetricTimeline extends Metric {
  step: number;
  points: Point[];
}

export interface StoredProfile extends Span {
  id: string;
  labels: Record<string, string>;
  total: number;
}

export interface Profiles extends Summary {
  items: StoredProfile[];
}

export interface Pin extends Span {
  name: string;
  selector: string;
  profiles: number;
  bytes: number;
}

export interface Scrape {
  name: string;
  health: "unknown" | "up" | "down";
  last_scrape: number | null;
  last_error: string;
}

export interface Target {
  job: string;
  url: string;
  /** In a cluster, the node that scrapes it. */
  node?: string;
  labels: Record<string, string>;
  profiles: Scrape[];
}

export interface Targets {
  targets: Target[];
  discovery: { job: string; mechanism: string; last_error: string; node?: string }[];
}

/** What has happened to some uploads of one service, for one reason. */
export interface Problem {
  /** Empty if it is not known. */
  service: string;
  protocol: string;
  outcome: "refused" | "repaired";
  reason: string;
  count: number;
  /** The time of the last, in Unix seconds, and its message. */
  last: number;
  detail: string;
}

export interface Problems {
  problems: Problem[];
  /** How many rows the server's bound has pushed out. */
  forgotten: number;
}

/** A function as its binary has it. Its costs include what it calls. */
export interface MachineFunction extends Code {
  binary: string;
  build_id: string;
  total: number;
  /** For each instruction, its index in `lines`. */
  instruction_lines: (number | null)[];
  /** `matches` says that the line is of the function that was asked about, or is inlined into it. */
  lines: { function: string; inlined: boolean; matches: boolean; file: string; line: number; text: string | null }[];
}

export interface Instructions extends Summary {
  functions: MachineFunction[];
  /** Why some or all of them cannot be shown. */
  missing: { message: string }[];
  /** False if nothing suggests that the function is machine code. */
  native: boolean;
}
