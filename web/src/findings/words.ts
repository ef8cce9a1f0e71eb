// How findings are put. Each sentence follows the names of the function and the service.
import { formatPercent } from "../text/change";
import { displayName, shortPath } from "../text/function-names";
import { formatCount, formatLevel, formatShare, formatValue } from "../text/quantity";
import { formatDay, formatMinute } from "../text/time";
import { typePhrase } from "../text/type-names";
import type { History, Leak, Step, WatchedService } from "./answers";
import { isOfWholeService } from "./evidence";

/** The size stands out between the other two. */
export type Sentence = [verb: string, size: string, rest: string];

const MOST_NAMED = 3;
const LONG_VERSION = 16;

export const formatMoment = (time: number) => `${formatDay(time)}, ${formatMinute(time)}`;

/** Such as "25 minutes", "6 hours" or "14 days". It rounds down, so that too little never reads as enough. */
export function formatLength(seconds: number): string {
  if (seconds < 120) return formatCount(Math.floor(seconds), "second");
  if (seconds < 3600) return formatCount(Math.floor(seconds / 60), "minute");
  if (seconds < 48 * 3600) return formatCount(Math.floor(seconds / 360) / 10, "hour");
  return formatCount(Math.floor(seconds / 86400), "day");
}

function shortVersion(version: string): string {
  return version.length > LONG_VERSION ? `${version.slice(0, LONG_VERSION - 4)}…` : version;
}

function someOf(names: string[]): string {
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export function subjectOf(found: Step | Leak): string {
  return isOfWholeService(found) ? "All the code" : displayName(found.function);
}

export function stepSentence(step: Step): Sentence {
  const { type, delta, percent, deploy } = step;
  const verb = type === "alloc_space" ? "allocates" : type === "inuse_space" ? "holds" : "takes";
  const what = verb === "takes" && type !== "cpu" ? ` ${typePhrase(type)}` : "";
  const relative = percent === null ? "new" : (delta < 0 ? "−" : "+") + formatPercent(percent / 100);
  const cause = deploy ? `the deploy of ${shortVersion(deploy.to)} on ` : "";
  const size = `${formatLevel(Math.abs(delta), step)} ${delta < 0 ? "less" : "more"}${what}`;
  return [verb, size, `(${relative}) since ${cause}${formatMoment(step.time)}.`];
}

export function stepFacts(step: Step): string[] {
  const { deploy, through } = step;
  const rollout = deploy && deploy.end - deploy.start >= 120 ? ` over ${formatLength(deploy.end - deploy.start)}` : "";
  return [
    `${formatLevel(step.before, step)} → ${formatLevel(step.after, step)}`,
    `${formatShare(Math.abs(step.share), 1)} of the service`,
    deploy ? `${shortVersion(deploy.to)} replaced ${shortVersion(deploy.from)}${rollout}` : "no deploy at that time",
    ...(through.length > 0 ? [`through ${someOf(through.map(displayName))}`] : []),
  ];
}

export function leakAmount(value: number, { type, unit }: Leak): string {
  const amount = formatValue(value, unit);
  if (unit !== "count") return amount;
  return `${amount} ${type.includes("goroutine") ? (amount === "1" ? "goroutine" : "goroutines") : typePhrase(type)}`;
}

export function leakSentence(leak: Leak): Sentence {
  const { active, first_version, fixed_version } = leak;
  const cause = leak.new_in_version && first_version ? `the deploy of ${shortVersion(first_version)} on ` : "";
  const end = fixed_version ? `the deploy of ${shortVersion(fixed_version)}` : formatMoment(leak.to);
  const time = active ? `since ${cause}${formatMoment(leak.from)}` : `from ${formatMoment(leak.from)} until ${end}`;
  return [active ? "leaks" : "leaked", `${leakAmount(leak.growth_per_hour, leak)} an hour`, `per process ${time}.`];
}

export function leakFacts(leak: Leak): string[] {
  const { file, line, first_version } = leak;
  return [
    `${formatPercent(leak.percent_per_hour / 100)} of ${leak.unit === "bytes" ? "the heap" : "them all"} an hour`,
    `${leakAmount(leak.held, leak)} so far`,
    `${leak.processes_affected} of ${formatCount(leak.processes_seen, "process", "processes")}`,
    ...(first_version && !leak.new_in_version ? [`first seen in ${shortVersion(first_version)}`] : []),
    ...(file ? [shortPath(file) + (line ? `:${line}` : "")] : []),
  ];
}

export function historyNeeded(kind: "changes" | "leaks", { need }: History): string {
  return `A search for ${kind} needs ${formatLength(need)} of ${kind === "leaks" ? "one process's life" : "history"}`;
}

/** What keeps services from being searched. One that has no such profiles at all is passed over. */
export function obstacles(services: WatchedService[]): string[] {
  const notes = [];
  const waiting = services.filter(({ changes, leaks }) => !changes || !leaks);
  if (waiting.length > 0) notes.push(`The first search of ${someOf(waiting.map(({ name }) => name))} is to come.`);
  for (const kind of ["changes", "leaks"] as const) {
    const searches = services.flatMap((service) => (service[kind] ? [{ name: service.name, ...service[kind] }] : []));
    const young = searches.filter(({ history }) => !history.enough && history.have > 0);
    // A service that sends seldom needs longer.
    for (const need of new Set(young.map(({ history }) => historyNeeded(kind, history)))) {
      const alike = young.filter(({ history }) => historyNeeded(kind, history) === need);
      notes.push(`${need}: ${someOf(alike.map(({ name, history }) => `${name} has ${formatLength(history.have)}`))}.`);
    }
    const failed = searches.filter(({ error }) => error !== null);
    if (failed.length > 0)
      notes.push(
        `The last search for ${kind} in ${someOf(failed.map(({ name }) => name))} failed: ${failed[0].error}.`,
      );
  }
  return notes;
}
