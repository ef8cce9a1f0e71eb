// The views of changes and of leaks, which search a selection when they are opened.
import { useKeys } from "../browser/keys";
import { Link, Picker, type Option } from "../controls/choices";
import { LoadNotice } from "../controls/load-state";
import { Warnings } from "../controls/notices";
import { serviceOf, serviceQuery } from "../data/selector";
import type { DataSource } from "../data/source";
import { useAnswer, type Question } from "../explore/context";
import { SelectorInput } from "../explore/selector-input";
import { useQuestion } from "../explore/use-question";
import { EmptyState } from "../page/empty-state";
import { presetRange } from "../state/range";
import { useView } from "../state/use-view";
import { formatCount } from "../text/quantity";
import { orderTypes, typeTitle } from "../text/type-names";
import { askSearch, type History, type Leak, type Step } from "./answers";
import { LeakDetails, StepDetails } from "./details";
import { comparisonOfLeak, comparisonOfStep, findingNames } from "./evidence";
import { Report, walkReports } from "./report";
import { FindingTabs } from "./tabs";
import { formatLength, historyNeeded } from "./words";

// A search costs far more than a flame graph.
const REFRESH_FACTOR = 6;
// As `function`, it closes the first finding, which is open by default.
const NONE_OPEN = "-";

type Kind = "changes" | "leaks";

function typeOptions(kind: Kind, { types }: Question): Option[] {
  const ids = types.filter((type) => kind === "changes" || type.kind === "gauge").map(({ id }) => id);
  const options = orderTypes(ids).map((id): Option => [id, typeTitle(id)]);
  return kind === "leaks" ? [["", "Heap and goroutines"], ...options] : options;
}

export function SearchPage({ kind, source }: { kind: Kind; source: DataSource }) {
  const { view, update } = useView();
  const { loaded, question: usual, awaitsService } = useQuestion(source, { refreshFactor: REFRESH_FACTOR });
  const question =
    usual && kind === "leaks" && !view.type ? { ...usual, selection: { ...usual.selection, type: "" } } : usual;
  const service = serviceOf(view.query);
  const services = question?.services.map(({ name }): Option => [name, name]) ?? [];
  return (
    <main>
      <div class="column">
        <div class="findings-bar">
          <FindingTabs />
          <Picker
            label="Service"
            value={service}
            options={service ? services : [["", "Any service"], ...services]}
            onChange={(name) => update({ query: serviceQuery(name), type: "", function: "" })}
          />
          {question && question.types.length > 0 && (
            <Picker
              label="Type"
              value={question.selection.type}
              options={typeOptions(kind, question)}
              onChange={(type) => update({ type, function: "" })}
            />
          )}
          <SelectorInput source={source} query={view.query} onChoose={(query) => update({ query })} />
        </div>
        <LoadNotice loaded={loaded} />
        {question && !awaitsService && <Results kind={kind} question={question} />}
      </div>
    </main>
  );
}

function Results({ kind, question }: { kind: Kind; question: Question }) {
  const { view } = useView();
  const loaded = useAnswer(question, null, (signal) => askSearch(kind, question.selection, signal));
  useKeys({ j: () => walkReports(1), k: () => walkReports(-1) });
  const { value } = loaded;
  const found: (Step | Leak)[] = value?.[kind] ?? [];
  const names = findingNames(found);
  const opened = view.function || names.at(0);
  const title = kind === "changes" ? "Changes" : "Leaks";
  return (
    <>
      <LoadNotice loaded={loaded} />
      <Warnings warnings={value?.warnings} />
      {!value && loaded.loading && <p class="placeholder">Searching…</p>}
      {value && found.length === 0 && !loaded.loading && <NothingFound kind={kind} history={value.history} />}
      {found.length > 0 && (
        <section class="panel" aria-label={title} aria-busy={loaded.loading}>
          <header>
            <h2>{title}</h2>
            <span class="muted">{formatCount(found.length, kind.slice(0, -1))}, the largest first</span>
          </header>
          {found.map((each, index) => (
            <Found key={index} found={each} name={names[index]} isOpen={names[index] === opened} question={question} />
          ))}
        </section>
      )}
    </>
  );
}

interface FoundProps {
  found: Step | Leak;
  /** In the URL. */
  name: string;
  isOpen: boolean;
  question: Question;
}

function Found({ found, name, isOpen, question }: FoundProps) {
  const { update } = useView();
  const isStep = "delta" in found;
  const actions = (
    <>
      <button
        class="control small"
        aria-expanded={isOpen}
        onClick={() => update({ function: isOpen ? NONE_OPEN : name }, "replace")}
      >
        Details
      </button>
      <Link class="control small evidence" to={isStep ? comparisonOfStep(found) : comparisonOfLeak(found)}>
        See the comparison
      </Link>
    </>
  );
  return (
    <Report found={found} actions={actions}>
      {isOpen && (isStep ? <StepDetails step={found} /> : <LeakDetails leak={found} question={question} />)}
    </Report>
  );
}

function NothingFound({ kind, history }: { kind: Kind; history: History }) {
  const { view } = useView();
  const has = history.have > 0 ? formatLength(history.have) : "none";
  return (
    <EmptyState title={history.enough ? `No ${kind}` : "Too little history"}>
      <p>
        {!history.enough
          ? `${historyNeeded(kind, history)}, and this selection has ${has}.`
          : kind === "changes"
            ? `No function has stepped up or down in ${has} of history.`
            : "No function keeps growing with the age of its process."}
      </p>
      {view.from !== "now-30d" && (
        <div class="remedies">
          <Link class="control" to={presetRange("30d")}>
            Search the last 30 days
          </Link>
        </div>
      )}
    </EmptyState>
  );
}
