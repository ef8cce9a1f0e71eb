import { useState } from "preact/hooks";
import { Menu } from "../controls/popup";
import { matchersOf, withLabel } from "../data/selector";
import { useLoad } from "../data/use-load";
import { useView } from "../state/use-view";
import { formatCount } from "../text/quantity";
import { splittingLabels, type Question } from "./context";

// The selector reaches the others.
const MOST_MENUS = 4;
const VALUES_WITHOUT_SEARCH = 10;

/** A menu for each of the first labels that can narrow the selection. */
export function LabelFilters({ question }: { question: Question }) {
  const { view, update } = useView();
  const menuOf = (name: string) => {
    const chosen = matchersOf(view.query).find((matcher) => matcher.name === name);
    const text = chosen ? (chosen.operator === "=" ? "" : `${chosen.operator} `) + chosen.value : "all";
    return (
      <Menu
        key={name}
        label={`Values of ${name}`}
        active={chosen !== undefined}
        button={
          <>
            <span class="muted clip">{name}</span> <span class="clip">{text}</span>
          </>
        }
      >
        {(close) => (
          <ValueList
            question={question}
            name={name}
            onChoose={(value) => {
              close();
              update({ query: withLabel(view.query, name, value) });
            }}
          />
        )}
      </Menu>
    );
  };
  return <>{splittingLabels(question).slice(0, MOST_MENUS).map(menuOf)}</>;
}

interface ValueListProps {
  question: Question;
  name: string;
  /** Null stands for all values. */
  onChoose: (value: string | null) => void;
}

function ValueList({ question: { source, labels }, name, onChoose }: ValueListProps) {
  const { view } = useView();
  const [search, setSearch] = useState("");
  const scope = { from: view.from, to: view.to, query: withLabel(view.query, name, null) };
  const {
    value: page,
    error,
    loading,
  } = useLoad([scope, search], (signal) => source.labelValues(scope, name, search, signal));
  const count = labels.find((label) => label.name === name)?.value_count ?? Infinity;
  return (
    <>
      {count > VALUES_WITHOUT_SEARCH && (
        <input class="control" placeholder="Find a value" onInput={(event) => setSearch(event.currentTarget.value)} />
      )}
      <button class="item" onClick={() => onChoose(null)}>
        All
      </button>
      {page?.values.map(({ value, processes }) => (
        <button key={value} class="item" onClick={() => onChoose(value)}>
          <span class="clip">{value}</span>{" "}
          <span class="muted">{processes !== undefined && formatCount(processes, "process", "processes")}</span>
        </button>
      ))}
      {page?.has_more && <p class="muted">There are more. Type to find them.</p>}
      {loading && !page && <p class="muted">Loading…</p>}
      {error !== null && (
        <p class="problem" role="alert">
          {error}
        </p>
      )}
    </>
  );
}
