// Where a finding leads, and the lines that draw it.
import type { Point, Span } from "../data/answers";
import { SERVICE_LABEL, serviceQuery } from "../data/selector";
import { fixedRange } from "../state/range";
import { DEFAULT_VIEW, type View } from "../state/view";
import type { Leak, LeakingProcess, Step } from "./answers";

function comparing(base: Span & { query: string }, target: Span & { query: string }): View {
  const { from, to } = fixedRange(base);
  const sides = { base: base.query, base_from: from, base_to: to, query: target.query, ...fixedRange(target) };
  return { ...DEFAULT_VIEW, page: "compare", ...sides };
}

export const isOfWholeService = (found: Step | Leak) => "delta" in found && found.whole_service === true;

/** By shares, since the traffic may differ between the two times. A step of the whole service leaves them alone. */
export function comparisonOfStep(step: Step): View {
  const view = { ...comparing(step.evidence.base, step.evidence.target), type: step.type };
  return isOfWholeService(step) ? view : { ...view, scale: "share" };
}

/** Early against late in the life of one process. */
export function comparisonOfLeak({ evidence: { query, base, target }, type }: Leak): View {
  return { ...comparing({ query, ...base }, { query, ...target }), type };
}

export function viewOfLeak(leak: Leak, searched: Span): View {
  const selection = { query: serviceQuery(leak.service), type: leak.type, ...fixedRange(searched) };
  return { ...DEFAULT_VIEW, page: "leaks", ...selection, function: leak.function };
}

/** Each by its function. Further ones of the same function are numbered. */
export function findingNames(all: { function: string }[]): string[] {
  const counts = new Map<string, number>();
  return all.map(({ function: name }) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    return count === 1 ? name : `${name} #${count}`;
  });
}

/** Each by the labels in which they differ. */
export function processNames(processes: LeakingProcess[]): string[] {
  const isShared = (name: string, value: string) =>
    processes.length > 1 ? processes.every(({ labels }) => labels[name] === value) : name === SERVICE_LABEL;
  return processes.map(({ labels }) => {
    const own = Object.entries(labels).filter(([name, value]) => !name.startsWith("__") && !isShared(name, value));
    return own.map(([name, value]) => `${name}=${value}`).join(" ") || labels[SERVICE_LABEL];
  });
}

/** A process's points, cut at its restarts. */
export function livesOf({ points = [], restarts }: LeakingProcess): Point[][] {
  const starts = [-Infinity, ...restarts, Infinity];
  return starts
    .slice(1)
    .map((end, index) => points.filter(({ time }) => starts[index] <= time && time < end))
    .filter((life) => life.length > 0);
}

/** The time that the points cover, and a step at which only the longest pauses between them are drawn as gaps. */
export function extentOf(lives: Point[][]): Span & { step: number } {
  const times = lives.flat().map(({ time }) => time);
  const pauses = lives.flatMap((life) => life.slice(1).map(({ time }, index) => time - life[index].time));
  const step = pauses.sort((a, b) => a - b).at(Math.floor(pauses.length * 0.9)) ?? 1;
  return { from: Math.min(...times), to: Math.max(...times) + step, step };
}
