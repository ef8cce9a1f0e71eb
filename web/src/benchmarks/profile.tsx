import { saveFile } from "../browser/files";
import { useKeys } from "../browser/keys";
import { Picker, Segments } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import { askFile, askJson } from "../data/http";
import { useAction, useLoad } from "../data/use-load";
import { SearchBox } from "../explore/stage-controls";
import type { Values } from "../instructions/code";
import { useView } from "../state/use-view";
import { formatValue } from "../text/quantity";
import type { FunctionChanges, Functions, Tests } from "./answers";
import { codeOf, CodePanel, type CodeAnswer } from "./code-panel";
import { Relative } from "./figures";
import { ChangeTable, FunctionTable } from "./functions";
import { functionParameter, titleOf } from "./places";
import { RunBar } from "./run-bar";

type Answer = Functions | FunctionChanges;

/** The profile of one test, in one run or in two. */
export function ProfileView({ tests }: { tests: Tests | null }) {
  const { view, update } = useView();
  const { suite, run, base, test, counter } = view;
  const asked = (["share", "count"] as const).find((values) => values === view.values);
  // The answers about one run hold both kinds of value.
  const parameters = { suite, run, base, test, counter, values: base && asked };
  const list = useLoad(parameters, (signal) => askJson<Answer>("lnt/functions", parameters, { signal }));
  const ofFunction = { ...parameters, function: functionParameter(view) };
  const code = useLoad(ofFunction, (signal) => askJson<CodeAnswer>("lnt/code", ofFunction, { signal }));

  const answer = list.value;
  const hasCounts = answer !== null && totalsOf(answer).every((total) => total !== null);
  const values: Values = answer && "values" in answer ? answer.values : hasCounts ? (asked ?? "share") : "share";
  const setValues = (next: Values) => update({ values: next });
  useKeys({ s: () => hasCounts && setValues(values === "share" ? "count" : "share") });

  const download = useAction();
  const save = async () =>
    saveFile(await askFile("lnt/file", { suite, run, test }), `${test.split("/").at(-1)}.lntprof`);
  const chosen = code.value ? codeOf(code.value).name : undefined;
  const hasCode = answer ? answer.functions.length > 0 : list.error === null;
  return (
    <>
      <RunBar tests={tests}>
        {answer && answer.counters.length > 0 && (
          <Picker
            label="Counter"
            value={counter || answer.counter}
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
        {!base && (
          <button
            class="control"
            title="The profile, as it was submitted"
            disabled={download.busy}
            onClick={() => download.run(save)}
          >
            Download
          </button>
        )}
      </RunBar>
      {download.error !== null && (
        <div class="notice error" role="alert">
          {download.error}
        </div>
      )}
      <main class={`benchmark${base ? " compared" : ""}${hasCode ? "" : " without-code"}`}>
        <section class="panel" aria-label="Functions">
          <header>
            <div class="headline-group grow">{answer && <Total answer={answer} />}</div>
            <SearchBox />
          </header>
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
        {hasCode && <CodePanel loaded={code} values={values} />}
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
    <span class="headline">{formatValue(first, answer.unit)}</span>
  ) : (
    <>
      <strong class="total-change">
        {formatValue(first, answer.unit)} → {formatValue(second, answer.unit)}
      </strong>
      <Relative base={first} target={second} />
    </>
  );
}
