import type { ComponentChildren } from "preact";
import { useKeys } from "../browser/keys";
import { Link, Picker, Segments } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import { ActionError } from "../controls/notices";
import type { AskProfile } from "../data/source";
import { useAction, useLoad } from "../data/use-load";
import { SearchBox } from "../explore/stage-controls";
import type { Values } from "../instructions/code";
import { useView } from "../state/use-view";
import { formatValue } from "../text/quantity";
import type { FunctionChanges, Functions } from "./answers";
import { codeOf, CodePanel, type CodeAnswer } from "./code-panel";
import { Relative } from "./figures";
import { ChangeTable, FunctionTable } from "./functions";
import { Pairing } from "./pairing";
import { asParameter, forRequest, openingFunction, titleOf } from "./places";

type Answer = Functions | FunctionChanges;

interface Props {
  /** It must be about the same profiles for as long as the view lasts. */
  ask: AskProfile;
  /** By default the server chooses it. */
  usualCounter?: string;
  isComparing: boolean;
  /** The controls that choose the profiles. */
  bar: ComponentChildren;
  download: (() => Promise<void>) | null;
}

/** The functions and instructions of one profile, or of two. */
export function ProfileView({ ask, usualCounter = "", isComparing, bar, download }: Props) {
  const { view, update } = useView();
  const counter = view.counter || usualCounter;
  const asked = (["share", "count"] as const).find((values) => values === view.values);
  // The answers about one profile hold both kinds of value.
  const parameters = { counter, values: isComparing && asked };
  const list = useLoad(parameters, (signal) => ask<Answer>("lnt/functions", parameters, signal));
  const ofFunction = {
    ...parameters,
    function: forRequest(view.function),
    base_function: isComparing && forRequest(view.base_function),
  };
  const code = useLoad(ofFunction, (signal) => ask<CodeAnswer>("lnt/code", ofFunction, signal));

  const answer = list.value;
  const hasCounts = answer !== null && totalsOf(answer).every((total) => total !== null);
  const values: Values = answer && "values" in answer ? answer.values : hasCounts ? (asked ?? "share") : "share";
  const setValues = (next: Values) => update({ values: next });
  useKeys({ s: () => hasCounts && setValues(values === "share" ? "count" : "share") });

  const saving = useAction();
  // The table follows a choice at once, so that the next key goes on from there while the code is on its way.
  const shown = code.value ? codeOf(code.value).name : undefined;
  const chosen = answer?.functions.find(({ name }) => asParameter(name) === view.function)?.name ?? shown;
  const target = code.value && "rows" in code.value ? code.value.target : null;
  function openCallee(name: string) {
    if (answer?.functions.some((each) => each.name === name)) update(openingFunction(name));
  }
  const hasCode = answer ? answer.functions.length > 0 : list.error === null;
  return (
    <>
      <div class="query-bar run-bar">
        {bar}
        <span class="grow" />
        {answer && answer.counters.length > 0 && (
          <Picker
            label="Counter"
            value={list.loading ? counter || answer.counter : answer.counter}
            options={answer.counters.map(({ name }) => [name, titleOf(name)])}
            onChange={(name) => update({ counter: name, row: "" })}
          />
        )}
        {hasCounts && (
          <Segments
            label="Values"
            value={values}
            options={[
              ["share", "Share"],
              ["count", "Count"],
            ]}
            onChange={setValues}
          />
        )}
        {download && (
          <button
            class="control"
            title="The profile, as it was submitted"
            disabled={saving.busy}
            onClick={() => saving.run(download)}
          >
            Download
          </button>
        )}
      </div>
      <ActionError action={saving} />
      <main class={`benchmark${isComparing ? " compared" : ""}${hasCode ? "" : " without-code"}`}>
        <section class="panel" aria-label="Functions">
          <header>
            <div class="headline-group grow">{answer && <Total answer={answer} />}</div>
            <SearchBox label="Search" />
          </header>
          {!answer && list.error !== null && view.counter && (
            <p class="section-note">
              <Link class="link" to={{ counter: "" }}>
                Try without the counter {view.counter}
              </Link>
            </p>
          )}
          <LoadedPart loaded={list}>
            {(loaded) =>
              "values" in loaded ? (
                <ChangeTable answer={loaded} chosen={chosen} />
              ) : (
                <FunctionTable answer={loaded} values={values} chosen={chosen} />
              )
            }
          </LoadedPart>
        </section>
        {hasCode && (
          <CodePanel loaded={code} values={values} onCall={openCallee}>
            {target && answer && "values" in answer && <Pairing changes={answer} name={target.name} />}
          </CodePanel>
        )}
      </main>
    </>
  );
}

/** Of the chosen counter, for each side. */
function totalsOf({ counter, counters }: Answer): (number | null)[] {
  const entry = counters.find(({ name }) => name === counter);
  const totals = !entry ? [null] : "total" in entry ? [entry.total] : [entry.base, entry.target];
  return totals.map((total) => (total === null ? null : Number(total)));
}

function Total({ answer }: { answer: Answer }) {
  const totals = totalsOf(answer);
  if (totals.includes(null)) return <span class="muted">No total is known, so there are only shares.</span>;
  const [first, second] = totals as [number, number?];
  return second === undefined ? (
    <>
      <span class="headline">{formatValue(first, answer.unit)}</span>
      <span class="muted clip">{answer.counter}</span>
    </>
  ) : (
    <>
      <strong class="total-change">
        {formatValue(first, answer.unit)} → {formatValue(second, answer.unit)}
      </strong>
      <Relative base={first} target={second} />
    </>
  );
}
