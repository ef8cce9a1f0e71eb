import { useState } from "preact/hooks";
import { Link } from "../controls/choices";
import { LoadNotice } from "../controls/load-state";
import type { Problem, Problems } from "../data/answers";
import { serviceQuery } from "../data/selector";
import type { Store } from "../data/source";
import { useLoad, type Loaded } from "../data/use-load";
import { EmptyState } from "../page/empty-state";
import { useView } from "../state/use-view";
import { exploring } from "../state/view";
import { searchFor } from "../text/function-names";
import { formatCount } from "../text/quantity";
import { formatDay, formatSecond } from "../text/time";

// In milliseconds.
const REFRESH_DELAY = 3000;
const MOST_SHOWN = 100;

export const isRefusal = ({ outcome }: Problem) => outcome === "refused";

export function useProblems(store: Store): Loaded<Problems> {
  return useLoad(null, (signal) => store.problems(signal), { nextDelay: () => REFRESH_DELAY });
}

export function UploadsPage({ store }: { store: Store }) {
  const loaded = useProblems(store);
  const { value } = loaded;
  return (
    <>
      <LoadNotice loaded={loaded} />
      <main>
        {value?.problems.length === 0 && (
          <EmptyState title="No upload was refused or repaired">
            <p>What goes wrong with an agent's uploads is listed here, from the start of the server on.</p>
          </EmptyState>
        )}
        {value && value.problems.length > 0 && (
          <div class="column">
            <ProblemList {...value} />
          </div>
        )}
      </main>
    </>
  );
}

/** Refusals come first. The order is otherwise by name, so that nothing moves while it is read. */
function byService(problems: Problem[]): [string, Problem[]][] {
  const groups = new Map<string, Problem[]>();
  const order = (a: Problem, b: Problem) =>
    Number(isRefusal(b)) - Number(isRefusal(a)) ||
    a.service.localeCompare(b.service) ||
    a.reason.localeCompare(b.reason) ||
    a.protocol.localeCompare(b.protocol);
  for (const problem of [...problems].sort(order))
    groups.set(problem.service, [...(groups.get(problem.service) ?? []), problem]);
  return [...groups];
}

const titleOf = (reason: string) => reason.replace(/_/g, " ").replace("utf8", "UTF-8");

export function ProblemList({ problems, forgotten }: Problems) {
  const [search, setSearch] = useState("");
  const isMatch = searchFor(search);
  const found = byService(
    problems.filter(({ service, reason, protocol }) => isMatch(`${service} ${reason} ${titleOf(reason)} ${protocol}`)),
  );
  const countOf = (some: Problem[]) => some.reduce((sum, { count }) => sum + count, 0);
  const refused = countOf(problems.filter(isRefusal));
  return (
    <section class="panel" aria-label="Refusals and repairs">
      <header>
        <h2>Refusals and repairs</h2>
        <span class="muted grow">
          {formatCount(refused, "refusal")} and {formatCount(countOf(problems) - refused, "repair")} since the server
          started
        </span>
        <input
          class="control"
          type="search"
          placeholder="Service or reason"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      </header>
      {found.slice(0, MOST_SHOWN).map(([service, own]) => (
        <ServiceProblems key={service} service={service} problems={own} />
      ))}
      {found.length > MOST_SHOWN && (
        <div class="entry muted">and {formatCount(found.length - MOST_SHOWN, "more service")}</div>
      )}
      {forgotten > 0 && (
        <div class="entry muted">The list is full, and has dropped its {formatCount(forgotten, "oldest row")}.</div>
      )}
    </section>
  );
}

function ServiceProblems({ service, problems }: { service: string; problems: Problem[] }) {
  const { view } = useView();
  const name = service || "Service not known";
  return (
    <div class="entry problems" role="group" aria-label={name}>
      {service ? (
        <Link class="link" to={exploring(serviceQuery(service), view)}>
          <strong>{name}</strong>
        </Link>
      ) : (
        <span class="muted">{name}</span>
      )}
      <ul>
        {problems.map((problem) => (
          <li key={`${problem.outcome} ${problem.reason} ${problem.protocol}`}>
            <span>
              <b class={isRefusal(problem) ? "problem" : ""}>{isRefusal(problem) ? "Refused" : "Repaired"}:</b>{" "}
              <b>{titleOf(problem.reason)}</b>
            </span>
            <span class="muted">
              {problem.protocol} · {formatCount(problem.count, "time")} · last {formatDay(problem.last)},{" "}
              {formatSecond(problem.last)}
            </span>
            <span class="muted detail">{problem.detail}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
