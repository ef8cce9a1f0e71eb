import { askJson } from "../data/http";
import { useLoad, type Loaded } from "../data/use-load";
import { searchFor } from "../text/function-names";
import { formatDay, formatMinute } from "../text/time";
import type { Run, Runs } from "./answers";

// Without a search, only so many of the newest runs are asked for.
const NEWEST = 500;
// In milliseconds.
const REFRESH = 30_000;
const REFRESH_WHILE_EMPTY = 3000;

export function useRuns(suite: string, machine: string, search: string): Loaded<Runs> {
  const parameters = { suite, machine, limit: search ? 0 : NEWEST };
  return useLoad(parameters, (signal) => askJson<Runs>("lnt/runs", parameters, { signal }), {
    nextDelay: ({ run_count }) => (run_count === 0 ? REFRESH_WHILE_EMPTY : search ? null : REFRESH),
  });
}

export function matchingRuns(runs: Run[], search: string): Run[] {
  const isMatch = searchFor(search);
  return runs.filter(({ commit, machine, uuid }) => isMatch(commit) || isMatch(machine) || uuid.startsWith(search));
}

/**
 * The runs of each machine of each suite, with the latest commit first. Ordinals say which that is, if every commit has
 * one. Otherwise the order stays that of the submissions.
 */
export function byMachine(runs: Run[]): Run[][] {
  const groups = new Map<string, Run[]>();
  for (const run of runs) {
    const key = JSON.stringify([run.suite, run.machine]);
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)!
      .push(run);
  }
  return [...groups.values()].map((group) =>
    group.every(({ ordinal }) => ordinal !== null) ? group.sort((a, b) => b.ordinal! - a.ordinal!) : group,
  );
}

/** The hash of a commit is cut short, as people know it. */
export function shortCommit(commit: string): string {
  return /^[\da-f]{32,}$/.test(commit) ? commit.slice(0, 12) : commit;
}

export function submittedAt({ submitted_at }: Run): string {
  const time = new Date(submitted_at);
  const year = time.getFullYear() === new Date().getFullYear() ? "" : ` ${time.getFullYear()}`;
  return `${formatDay(time.getTime() / 1000)}${year}, ${formatMinute(time.getTime() / 1000)}`;
}
