// The API's own shapes: see docs/openapi.yaml.
import type { Measure, Point, Span } from "../data/answers";
import { askJson, LONG_WAIT } from "../data/http";
import type { Selection } from "../data/source";

/** Lengths are in seconds. */
export interface History {
  enough: boolean;
  have: number;
  need: number;
  message: string;
}

interface Side extends Span {
  query: string;
}

/** A step in a function. Its values are levels, as a timeline has them. */
export interface Step extends Measure {
  function: string;
  /** Then its values are the service's, of which `function` may have only a part. */
  whole_service?: boolean;
  service: string;
  time: number;
  direction: "up" | "down";
  delta: number;
  before: number;
  after: number;
  /** Null for a new function. */
  percent: number | null;
  share: number;
  through: string[];
  deploy: { label: string; from: string; to: string; start: number; end: number } | null;
  evidence: { base: Side; target: Side };
  chart: { step: number; points: Required<Point>[] };
}

export interface LeakingProcess extends Span {
  labels: Record<string, string>;
  growth_per_hour: number;
  held: number;
  restarts: number[];
  points?: Point[];
}

/** Its values are those of one process. */
export interface Leak extends Measure, Span {
  function: string;
  service: string;
  growth_per_hour: number;
  percent_per_hour: number;
  held: number;
  file: string | null;
  line: number | null;
  stack: string[];
  active: boolean;
  first_version: string | null;
  new_in_version: boolean;
  fixed_version: string | null;
  processes_affected: number;
  processes_seen: number;
  processes: LeakingProcess[];
  evidence: { query: string; base: Span; target: Span };
}

export type Finding = {
  id: string;
  dismissed: number | null;
  dismissed_by: string | null;
} & ({ kind: "change"; change: Step } | { kind: "leak"; leak: Leak & { searched: Span } });

export interface Search {
  time: number;
  error: string | null;
  history: History;
}

export interface WatchedService {
  name: string;
  open: number;
  dismissed: number;
  /** Null until the first search. */
  changes: Search | null;
  leaks: Search | null;
}

export interface Findings {
  enabled: boolean;
  window: number;
  services: WatchedService[];
  count: number;
  findings: Finding[];
}

export interface FindingsRequest {
  service?: string;
  dismissed?: boolean;
  limit: number;
}

export function askFindings(request: FindingsRequest, signal: AbortSignal): Promise<Findings> {
  return askJson("findings", { ...request }, { signal });
}

export async function setDismissed(id: string, dismissed: boolean): Promise<void> {
  await askJson(`findings/${encodeURIComponent(id)}/dismissal`, {}, { method: dismissed ? "PUT" : "DELETE" });
}

/** A search on demand has one of the two lists. */
export interface Searched {
  changes?: Step[];
  leaks?: Leak[];
  history: History;
  warnings: string[];
}

export function askSearch(route: "changes" | "leaks", selection: Selection, signal: AbortSignal): Promise<Searched> {
  const { query, from, to, type } = selection;
  return askJson(route, { query, from, to, type }, { signal, seconds: LONG_WAIT });
}
