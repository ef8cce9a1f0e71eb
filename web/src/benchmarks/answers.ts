// What the routes under /api/v1/lnt answer: see docs/openapi.yaml. In a comparison a side that lacks a thing is null.
import type { Cost, Values } from "../instructions/code";

export interface Run {
  suite: string;
  uuid: string;
  machine: string;
  commit: string;
  ordinal: number | null;
  submitted_at: string;
  tests: number;
  profiles: number;
}

export interface Runs {
  suites: string[];
  machines: string[];
  run_count: number;
  /** The newest first. */
  runs: Run[];
}

export interface Counter {
  name: string;
  unit: string;
}

export interface TestSide {
  profile: string | null;
  metrics: Record<string, { value: number; samples: number }>;
  /** Decimal text, since a total may pass 2^53. */
  counters: Record<string, string>;
  error?: string;
}

export interface Test {
  name: string;
  base: TestSide | null;
  target: TestSide | null;
}

export interface Tests {
  base: Run | null;
  target: Run;
  metrics: string[];
  counters: Counter[];
  tests: Test[];
  /** The geometric mean of target over base. */
  overall: Record<"metrics" | "counters", Record<string, number>>;
}

export interface FunctionCost extends Cost {
  name: string;
  length: number;
}

export interface FunctionChange {
  name: string;
  base: FunctionCost | null;
  target: FunctionCost | null;
  delta: number;
  match: "same" | "respelt" | "renamed" | null;
}

export interface Functions {
  counter: string;
  unit: string;
  counters: (Counter & { total: string | null })[];
  functions: FunctionCost[];
}

export interface FunctionChanges {
  counter: string;
  unit: string;
  values: Values;
  counters: (Counter & { base: string | null; target: string | null })[];
  functions: FunctionChange[];
}

/** A user's name for a metric may be "constructor", which every object seems to have. */
export function entryOf<T>(record: Record<string, T> | undefined, name: string): T | undefined {
  return record && Object.hasOwn(record, name) ? record[name] : undefined;
}
