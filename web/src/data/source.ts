import type * as answers from "./answers";
import type { Parameters } from "./http";

/** Each end is Unix seconds, RFC 3339, `now` or `now-15m`. Empty ends are those of a pin or a single profile. */
export interface TimeRange {
  from: string;
  to: string;
}

export interface Scope extends TimeRange {
  /** A selector, which may follow `pin:NAME` or `profile:ID`. */
  query: string;
}

/** All three hold whole names of functions. */
export interface StackFilter {
  /** Only the stacks with this function count. */
  focus: string;
  /** The stacks with one of these do not count. */
  drop: string[];
  /** These are taken out of the stacks. */
  hide: string[];
}

export interface Selection extends Scope, Partial<StackFilter> {
  /** The `id` of a ProfileType. */
  type: string;
  /** For a gauge, "last" or "peak" in place of the average. */
  at?: string;
  /** Stacks of earlier versions take the spelling of the last. */
  match?: boolean;
}

export interface Folding {
  recursion: boolean;
  frameworks: boolean;
}

export interface Shape extends Partial<Folding> {
  invert?: boolean;
  /** Stacks start at this function: its callees, or with `invert`, its callers. */
  root?: string;
}

export interface FlameRequest extends Shape {
  /** The functions from the root to the frame below which most detail is wanted. */
  zoom?: string[];
  maxNodes?: number;
  /** Plain text, in any case. */
  search?: string;
}

/** What a history or a breakdown is about. With neither, it is the whole selection. */
export interface Subject {
  function?: string;
  /** What earlier versions called it. */
  aliases?: string[];
  category?: string;
}

export interface TopRequest {
  /** "function", "package", "file" or "label:NAME". */
  group: string;
  /** 0 is all. */
  limit: number;
}

export type ExportFormat = "pprof" | "svg" | "html" | "folded" | "speedscope";

/** What only stored profiles have: services, processes and time. */
export interface Store {
  services(range: TimeRange, signal: AbortSignal): Promise<answers.Service[]>;
  /** With `split`, a series for each value of that label. */
  timeline(selection: Selection, subject: Subject, split: string, signal: AbortSignal): Promise<answers.Timeline>;
  metrics(scope: Scope, signal: AbortSignal): Promise<answers.Metric[]>;
  metricTimeline(scope: Scope, name: string, step: number, signal: AbortSignal): Promise<answers.MetricTimeline>;
  profiles(selection: Selection, subject: Subject, signal: AbortSignal): Promise<answers.Profiles>;
  targets(signal: AbortSignal): Promise<answers.Targets>;
  problems(signal: AbortSignal): Promise<answers.Problems>;
  pins(signal: AbortSignal): Promise<answers.Pin[]>;
  createPin(name: string, scope: Scope): Promise<answers.Pin>;
  deletePin(name: string): Promise<void>;
}

/** Asks `route` about one of LNT's profiles, or two. */
export type AskProfile = <T>(route: LntRoute, parameters: Parameters, signal: AbortSignal) => Promise<T>;
type LntRoute = "lnt/functions" | "lnt/code";

/** Files that are LNT's profiles, and so hold their own instructions. */
export interface LntFiles {
  names: string[];
  /** The one to open on. Empty leaves that to the server. */
  counter: string;
  /** Each side is a position in `names`, from 1. The base may be empty. */
  askAbout: (sides: { run: string; base: string }) => AskProfile;
}

/** All that the page knows about data. A failure rejects with an Error whose message is fit to show. */
export interface DataSource {
  /** Null where the data is one fixed profile, for which times do not count. */
  readonly store: Store | null;
  /** What a fixed profile is called. May be empty. */
  readonly title: string;
  /** Null where no server can write the file. */
  readonly download: ((selection: Selection, format: ExportFormat) => Promise<Blob>) | null;
  /** Null where no server holds the profile's addresses. */
  readonly instructions:
    ((selection: Selection, name: string, signal: AbortSignal) => Promise<answers.Instructions>) | null;
  /** Null unless the profile is a sum of such files alone, which a server can read. */
  readonly lntFiles: LntFiles | null;
  types(scope: Scope, signal: AbortSignal): Promise<answers.ProfileType[]>;
  labels(scope: Scope, signal: AbortSignal): Promise<answers.Labels>;
  /** The first that hold `search`. */
  labelValues(scope: Scope, name: string, search: string, signal: AbortSignal): Promise<answers.LabelValues>;
  top(selection: Selection, request: TopRequest, signal: AbortSignal): Promise<answers.Top>;
  flameGraph(selection: Selection, request: FlameRequest, signal: AbortSignal): Promise<answers.FlameGraph>;
  callGraph(selection: Selection, folding: Folding, limit: number, signal: AbortSignal): Promise<answers.CallGraph>;
  breakdown(selection: Selection, subject: Subject, label: string, signal: AbortSignal): Promise<answers.Breakdown>;
  /** An empty revision asks for the one in which the function costs most. */
  lines(selection: Selection, name: string, revision: string, signal: AbortSignal): Promise<answers.Lines>;
}

/** Stands for what lacks a label. */
export const NO_VALUE = "(none)";

export const MOST_LABEL_VALUES = 200;
