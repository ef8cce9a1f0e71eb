import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { IconButton, Link } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import { Menu } from "../controls/popup";
import { useView } from "../state/use-view";
import type { Run, Tests } from "./answers";
import { ALL_RUNS, ALL_TESTS, OTHER_RUNS } from "./places";
import { matchingRuns, shortCommit, submittedAt, useRuns } from "./runs";

// A search reaches the others.
const MOST_ITEMS = 30;

/** The way back up, and the choice of the runs. `tests` is null until it is known which runs the URL names. */
export function RunChoice({ tests }: { tests: Tests | null }) {
  const { view, update } = useView();
  const name = (run: Run | null | undefined, asked: string) => (
    <strong class="clip">{run ? `${shortCommit(run.commit)} on ${run.machine}` : asked.slice(0, 8)}</strong>
  );
  const side = (key: "base" | "run", label: string, button: ComponentChildren) => (
    <Menu label={label} button={button}>
      {(close) => (
        <RunChoices
          machine={tests?.target.machine}
          chosen={(key === "base" ? tests?.base : tests?.target)?.uuid}
          noneTitle={key === "base" && view.base !== "" ? "Do not compare" : null}
          onChoose={(uuid) => {
            close();
            update({ ...OTHER_RUNS, [key]: uuid });
          }}
        />
      )}
    </Menu>
  );
  const base = side(
    "base",
    "Runs to compare with",
    view.base ? <>Base {name(tests?.base, view.base)}</> : "Compare with",
  );
  const target = side(
    "run",
    "Runs",
    <>
      {view.base ? "Target" : "Run"} {name(tests?.target, view.run)}
    </>,
  );
  const swap = () => update({ ...OTHER_RUNS, base: view.run, run: view.base });
  return (
    <>
      <nav class="trail" aria-label="Benchmarks">
        <Link class="link" title="All its runs" to={ALL_RUNS}>
          {view.suite || "Runs"}
        </Link>
        {view.test ? (
          <Link class="link" to={ALL_TESTS}>
            Tests
          </Link>
        ) : (
          <strong>Tests</strong>
        )}
        {view.test && (
          <strong class="clip" title={view.test}>
            {view.test}
          </strong>
        )}
      </nav>
      {view.base && base}
      {view.base && <IconButton icon="swap" label="Swap the sides" onClick={swap} />}
      {target}
      {!view.base && base}
    </>
  );
}

interface ChoicesProps {
  /** Its runs come first. */
  machine: string | undefined;
  chosen: string | undefined;
  /** The title of the item that chooses no run, if there is one. */
  noneTitle: string | null;
  onChoose: (uuid: string) => void;
}

function RunChoices({ machine, chosen, noneTitle, onChoose }: ChoicesProps) {
  const [search, setSearch] = useState("");
  const loaded = useRuns(useView().view.suite, "", search);
  const isElsewhere = (run: Run) => Number(run.machine !== machine);
  const runs = matchingRuns(loaded.value?.runs ?? [], search).sort((a, b) => isElsewhere(a) - isElsewhere(b));
  return (
    <>
      <input
        class="control"
        type="search"
        placeholder="Commit or machine"
        aria-label="Search runs"
        spellcheck={false}
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
        onKeyDown={({ key }) => key === "Enter" && runs.length > 0 && onChoose(runs[0].uuid)}
      />
      {noneTitle && (
        <button class="item" onClick={() => onChoose("")}>
          {noneTitle}
        </button>
      )}
      <LoadedPart loaded={loaded}>
        {() => (
          <>
            {runs.slice(0, MOST_ITEMS).map((run) => (
              <button
                key={run.uuid}
                class="item switch"
                aria-pressed={run.uuid === chosen}
                onClick={() => onChoose(run.uuid)}
              >
                <span class="clip">
                  {shortCommit(run.commit)} on {run.machine}
                </span>
                <small class="muted">{submittedAt(run)}</small>
              </button>
            ))}
            {runs.length === 0 && <p class="muted">No run matches.</p>}
            {runs.length > MOST_ITEMS && <p class="muted">Type to find the others.</p>}
          </>
        )}
      </LoadedPart>
    </>
  );
}
