import { useState } from "preact/hooks";
import { currentTenant } from "../access/session";
import { shellWordsFor } from "../access/tenant";
import { useKeys } from "../browser/keys";
import { Link, Picker, type Option } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import { SearchBox } from "../explore/stage-controls";
import { EmptyState } from "../page/empty-state";
import { useView } from "../state/use-view";
import { formatCount } from "../text/quantity";
import type { Run, Runs } from "./answers";
import { openingRun } from "./places";
import { byMachine, matchingRuns, shortCommit, submittedAt, useRuns } from "./runs";

const RUNS_AT_FIRST = 10;
const RUNS_A_CLICK = 100;

export function RunList() {
  const { view, update } = useView();
  const loaded = useRuns(view.suite, view.machine, view.search);
  const { suites = [], machines = [] } = loaded.value ?? {};
  if (loaded.value && suites.length === 0 && loaded.error === null) return <NoRuns />;
  const options = (all: string, names: string[]): Option[] => [["", all], ...names.map((name): Option => [name, name])];
  return (
    <main>
      <div class="column">
        <div class="run-filters">
          <Picker
            label="Suite"
            value={view.suite}
            options={options("All suites", suites)}
            onChange={(suite) => update({ suite, machine: "" })}
          />
          <Picker
            label="Machine"
            value={view.machine}
            options={options("All machines", machines)}
            onChange={(machine) => update({ machine })}
          />
          <span class="grow" />
          <SearchBox label="Search commits" />
        </div>
        <LoadedPart loaded={loaded}>{(runs) => <Machines {...runs} />}</LoadedPart>
      </div>
    </main>
  );
}

function Machines({ runs, run_count }: Runs) {
  const { view, update } = useView();
  const { search } = view;
  const matching = new Set(matchingRuns(runs, search));
  const groups = byMachine(runs).filter((group) => group.some((run) => matching.has(run)));
  const first = groups.at(0)?.find((run) => matching.has(run));
  useKeys({ n: () => first && update(openingRun(first)) });
  return (
    <div class="machines">
      {groups.map((group) => (
        <Machine key={JSON.stringify([group[0].suite, group[0].machine])} runs={group} matching={matching} />
      ))}
      {groups.length === 0 && (
        <p class="placeholder">{search ? "No run matches the search." : "There are no such runs."}</p>
      )}
      {runs.length < run_count && (
        <p class="section-note">
          These are the newest {runs.length} of {formatCount(run_count, "run")}. A search looks through all of them.
        </p>
      )}
    </div>
  );
}

function Machine({ runs, matching }: { runs: Run[]; matching: Set<Run> }) {
  const [most, setMost] = useState(RUNS_AT_FIRST);
  const { suite, machine } = runs[0];
  const rows = runs.map((run, index) => ({ run, before: runs.at(index + 1) })).filter(({ run }) => matching.has(run));
  return (
    <section class="panel" aria-label={machine}>
      <header>
        <h2 class="clip">{machine}</h2>
        <span class="muted clip">
          {formatCount(rows.length, "run")} of {suite}
        </span>
      </header>
      <table class="listing runs">
        <thead>
          <tr>
            <th>Commit</th>
            <th class="number">Ordinal</th>
            <th class="number">Tests</th>
            <th class="number">Profiles</th>
            <th class="number">Submitted</th>
            <th />
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, most).map(({ run, before }) => (
            <tr key={run.uuid}>
              <td class="clip">
                <Link class="link" title={run.commit} to={openingRun(run)}>
                  <strong>{shortCommit(run.commit)}</strong>
                </Link>
              </td>
              <td class="number muted">{run.ordinal}</td>
              <td class="number">{run.tests.toLocaleString("en")}</td>
              <td class="number">{run.profiles.toLocaleString("en")}</td>
              <td class="number muted">{submittedAt(run)}</td>
              <td class="number clip">
                {before && (
                  <Link class="link" title={`Compare with ${before.commit}`} to={openingRun(run, before)}>
                    Compare<span class="other-commit"> with {shortCommit(before.commit)}</span>
                  </Link>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > most && (
        <button class="link entry" onClick={() => setMost(most + RUNS_A_CLICK)}>
          Show earlier runs
        </button>
      )}
    </section>
  );
}

function NoRuns() {
  const server = new URL(".", location.href).href;
  const { environment, header } = shellWordsFor(currentTenant());
  return (
    <main>
      <EmptyState title="No benchmark runs yet" waiting>
        <p>
          A run holds the results of one commit on one machine, and for each test a profile down to the instruction.
        </p>
        <section class="panel">
          <header>
            <h2>Submit a run</h2>
          </header>
          <p>Record a benchmark, and send its profile:</p>
          <pre>ingle record -o bench.lntprof -- ./bench</pre>
          <pre>
            {environment}ingle lnt submit bench.lntprof --server {server} --suite nts --machine m1 --commit abc123
          </pre>
          <p>Or send a report in LNT's format. The suite is made on first use:</p>
          <pre>
            curl {header}--json @report.json {server}api/suites/nts/runs
          </pre>
          <p class="last">This page fills by itself when a run arrives.</p>
        </section>
      </EmptyState>
    </main>
  );
}
