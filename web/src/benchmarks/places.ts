// The views of the benchmarks, as changes to the current one. Each forgets what belongs to the level that it leaves.
import type { View } from "../state/view";
import type { Run } from "./answers";

const NEW_LIST = { search: "", order: "", reverse: false, function: "", base_function: "", row: "", find: "" };

/** The same test and function, in other runs. */
export const OTHER_RUNS: Partial<View> = { base_function: "", row: "" };
export const ALL_RUNS: Partial<View> = { ...NEW_LIST, run: "", base: "", test: "", counter: "" };
export const ALL_TESTS: Partial<View> = { ...NEW_LIST, test: "" };

export function openingRun({ suite, uuid }: Run, base?: Run): Partial<View> {
  return { ...ALL_RUNS, suite, run: uuid, base: base?.uuid ?? "" };
}

export function openingTest(test: string): Partial<View> {
  return { ...NEW_LIST, test };
}

// In a view, empty text means the default. A function may have the empty name, but none has a line end in it.
const EMPTY_NAME = "\n";

/** A function's name, as a view holds it. */
export function asParameter(name: string): string {
  return name || EMPTY_NAME;
}

/** The same for a request, in which null is the empty name. */
export function forRequest(parameter: string): string | null {
  return parameter === EMPTY_NAME ? null : parameter;
}

export function openingFunction(name: string): Partial<View> {
  return { function: asParameter(name), base_function: "", row: "" };
}

export function titleOf(name: string): string {
  return name.trim() === "" ? "(no name)" : name;
}
