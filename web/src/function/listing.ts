import type { FunctionLines, LineCost } from "../data/answers";

export interface Row {
  line: number;
  /** Null where there is no source. */
  text: string | null;
  cost: LineCost | undefined;
}

// Lines kept on each side of one that has a cost, when a long function is cut short.
const CONTEXT = 3;
const LONGEST_WHOLE = 24;

/** The source with its costs, and also the lines with a cost that lie outside it. */
export function rowsOf({ lines, source }: FunctionLines, isWhole: boolean): Row[] {
  const costs = new Map(lines.map((cost) => [cost.line, cost]));
  const texts = new Map(source?.lines.map((text, index) => [source.first_line + index, text]));
  const isNear = (line: number) =>
    Array.from({ length: 2 * CONTEXT + 1 }).some((_, step) => costs.has(line + step - CONTEXT));
  return [...new Set([...texts.keys(), ...costs.keys()])]
    .filter((line) => isWhole || texts.size <= LONGEST_WHOLE || line === source?.first_line || isNear(line))
    .sort((a, b) => a - b)
    .map((line) => ({ line, text: texts.get(line) ?? null, cost: costs.get(line) }));
}
