/** Each end is Unix seconds, RFC 3339, `now` or `now-15m`. */
export interface TimeRange {
  from: string;
  to: string;
}

/** A label and the value that it must have. */
export interface Filter {
  name: string;
  value: string;
}

export interface Scope extends TimeRange {
  service: string;
  filters: Filter[];
}

export interface Selection extends Scope {
  /** The `id` of a ProfileType. */
  type: string;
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
  name: string;
  /** Set where the profile itself says which type to show first. */
  is_default?: boolean;
}

export interface Label {
  name: string;
  value_count: number;
}

export interface LabelValue {
  value: string;
  processes: number;
}

/** What is known of stored profiles, and not of files. */
export interface Coverage {
  processes: number;
  /** The range as resolved, in Unix seconds. */
  from: number;
  to: number;
  /** Units per second of the whole selection, counting covered time only; null for a gauge. */
  rate: number | null;
}

/** What every report says about its selection. */
export interface Summary extends Measure, Partial<Coverage> {
  total: number;
  profiles: number;
  /** If set, every value is divided by this many operations. */
  work?: number;
  warnings: string[];
}

export interface TopRow {
  name: string;
  self: number;
  total: number;
}

export interface Top extends Summary {
  functions: TopRow[];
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
}

export interface FlameGraph extends Summary {
  names: string[];
  nodes: FlameNodes;
  omitted_nodes: number;
}

export interface Point {
  /** The start of the bucket, in Unix seconds. */
  time: number;
  /** Units per second for a counter, the level for a gauge. */
  value: number;
}

export interface Timeline extends Omit<Summary, keyof Coverage>, Coverage {
  /** Seconds in a bucket. Buckets without data are left out. */
  step: number;
  series: { labels: Record<string, string>; points: Point[] }[];
}

export interface Scrape {
  name: string;
  health: "unknown" | "up" | "down";
  last_error: string;
}

export interface Target {
  job: string;
  url: string;
  profiles: Scrape[];
}

/** What only stored profiles have: services, the labels of processes, and time. */
export interface Store {
  services(range: TimeRange, signal: AbortSignal): Promise<Service[]>;
  labels(scope: Scope, signal: AbortSignal): Promise<Label[]>;
  labelValues(name: string, scope: Scope, signal: AbortSignal): Promise<LabelValue[]>;
  timeline(selection: Selection, signal: AbortSignal): Promise<Timeline>;
  targets(signal: AbortSignal): Promise<Target[]>;
  /** The address from which the selection downloads as a pprof file. */
  exportUrl(selection: Selection): string;
}

/** All that the page knows about data. A failure rejects with an Error whose message is fit to show. */
export interface DataSource {
  /** Null where the data is one fixed profile. Of a selection, only the type then counts. */
  readonly store: Store | null;
  /** What a fixed profile is called. May be empty. */
  readonly title: string;
  types(scope: Scope, signal: AbortSignal): Promise<ProfileType[]>;
  top(selection: Selection, signal: AbortSignal): Promise<Top>;
  flameGraph(selection: Selection, signal: AbortSignal): Promise<FlameGraph>;
}
