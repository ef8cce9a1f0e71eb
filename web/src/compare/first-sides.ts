// What is compared when the user has not yet said.
import type { Timeline } from "../data/answers";
import { matchersOf, originOf, serviceQuery, withLabel } from "../data/selector";
import { DEFAULT_VIEW, type View } from "../state/view";
import { VERSION_LABEL } from "../timeline/deploys";

export function hasBase({ base, offset, base_from, base_to }: View): boolean {
  return [base, offset, base_from, base_to].some(Boolean);
}

/** The query that the range and the choices are for. A pin has its own time, so it gives way to a selector. */
export function leadingQuery({ query, base }: View): string {
  return originOf(query) && base && !originOf(base) ? base : query;
}

/** A pin, or a single profile, is the base of what its service does now. */
export function againstNow(query: string, service: string): Partial<View> {
  return { base: query, query: serviceQuery(service), from: DEFAULT_VIEW.from, to: DEFAULT_VIEW.to };
}

/** Oldest first. Those that were there from the start are in the order of their numbers. */
export function versionsOf({ series, step }: Pick<Timeline, "series" | "step">): string[] {
  const known = series.filter(({ labels, points }) => labels[VERSION_LABEL] && points.length > 0);
  // Processes report in turns.
  const start = Math.min(...known.map(({ points }) => points[0].time)) + Math.max(2 * step, 120);
  return known
    .map(({ labels, points }) => ({ name: labels[VERSION_LABEL], time: Math.max(points[0].time, start) }))
    .sort((a, b) => a.time - b.time || a.name.localeCompare(b.name, "en", { numeric: true }))
    .map(({ name }) => name);
}

/** The last version, or the selected one, against the one before it. Failing that, against the time just before. */
export function firstSides(query: string, versions: string[], seconds: number): Partial<View> {
  const chosen = matchersOf(query).find(({ name, operator }) => name === VERSION_LABEL && operator === "=")?.value;
  const place = chosen === undefined ? versions.length - 1 : versions.indexOf(chosen);
  if (place < 0 || versions.length < 2) return { offset: offsetOf(seconds) };
  const [base, target] = [Math.max(place, 1) - 1, Math.max(place, 1)].map((index) => versions[index]);
  return { base: withLabel(query, VERSION_LABEL, base), query: withLabel(query, VERSION_LABEL, target) };
}

/** To the minute, in the largest unit that fits. */
function offsetOf(seconds: number): string {
  const minutes = Math.max(1, Math.round(seconds / 60));
  if (minutes % 1440 === 0) return `${minutes / 1440}d`;
  return minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
}
