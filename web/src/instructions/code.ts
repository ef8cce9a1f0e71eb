// One function's instructions with their costs, in the API's own shapes: see docs/openapi.yaml.
import { formatShare, formatValue } from "../text/quantity";

export interface Cost {
  /** From 0 to 1. A function's is of its profile, and that of any part of a function is of the function. */
  share: number;
  /** Null where the profile has no total for the counter. */
  count: number | null;
}

export interface Instruction extends Cost {
  /** In hex. */
  address: string;
  text: string;
  block: number;
  /** The instruction that it branches to. */
  target?: number;
}

export interface Block extends Cost {
  first: number;
  length: number;
  /** The innermost that holds it. */
  loop: number | null;
  padding: boolean;
}

export interface Edge {
  from: number;
  /** Null if it leaves the function, or is not known. */
  to: number | null;
  kind: "next" | "taken" | "jump" | "indirect" | "return" | "tail-call" | "outside";
  back: boolean;
}

/** Its cost includes the loops inside it. Parents come before their children. */
export interface Loop extends Cost {
  header: number;
  parent: number | null;
  depth: number;
  first: number;
  last: number;
  self: Cost;
}

export interface Code extends Cost {
  name: string;
  unit: string;
  architecture: string | null;
  instructions: Instruction[];
  blocks: Block[];
  edges: Edge[];
  loops: Loop[];
}

export type Values = "share" | "count";

export interface AlignedRow {
  base: number | null;
  target: number | null;
  kind: "same" | "changed" | "added" | "removed";
}

export interface LoopChange {
  base: number | null;
  target: number | null;
  delta: number;
  first_row: number;
  last_row: number;
}

export interface AlignedCode {
  values: Values;
  base: Code | null;
  target: Code | null;
  rows: AlignedRow[];
  summary: Record<AlignedRow["kind"], number>;
  /** The largest change first. */
  loops: LoopChange[];
  changed_loop: number | null;
}

export function amountOf(cost: Cost, values: Values): number {
  return values === "count" ? (cost.count ?? cost.share) : cost.share;
}

export function formatAmount(cost: Cost, values: Values, unit: string): string {
  return values === "count" && cost.count !== null ? formatValue(cost.count, unit) : formatShare(cost.share, 1);
}

/** Such as "1.2 s, 62.0%". */
export function formatBoth(cost: Cost, unit: string): string {
  return [cost.count !== null && formatValue(cost.count, unit), formatShare(cost.share, 1)].filter(Boolean).join(", ");
}
