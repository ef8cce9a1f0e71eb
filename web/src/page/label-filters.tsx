import { useRef, useState } from "preact/hooks";
import { useWindowEvent } from "../browser/hooks";
import type { Filter, Label, Scope, Store } from "../data/source";
import { useLoad } from "../data/use-load";
import { searchFor } from "../text/function-names";
import { formatCount } from "../text/quantity";
import "./label-filters.css";

const LABELS_AT_FIRST = 4;
const VALUES_WITHOUT_SEARCH = 10;
const MAX_VALUES_SHOWN = 200;

interface Props {
  store: Store;
  labels: Label[];
  scope: Scope;
  onChange: (filters: Filter[]) => void;
}

/** A menu for each label that can narrow the selection, or already does. */
export function LabelFilters({ labels, ...shared }: Props) {
  const [showAll, setShowAll] = useState(false);
  const useful = labels.filter((label) => label.value_count > 1).map(({ name }) => name);
  const active = shared.scope.filters.map(({ name }) => name);
  const names = new Set([...(showAll ? useful : useful.slice(0, LABELS_AT_FIRST)), ...active]);
  const hidden = useful.filter((name) => !names.has(name)).length;
  return (
    <>
      {[...names].map((name) => (
        <LabelMenu key={name} name={name} {...shared} />
      ))}
      {hidden > 0 && (
        <button class="muted" onClick={() => setShowAll(true)}>
          {formatCount(hidden, "more label")}
        </button>
      )}
    </>
  );
}

function LabelMenu({ name, store, scope, onChange }: Omit<Props, "labels"> & { name: string }) {
  const root = useRef<HTMLDivElement>(null);
  const button = useRef<HTMLButtonElement>(null);
  const [isOpen, setOpen] = useState(false);
  const chosen = scope.filters.find((filter) => filter.name === name);
  const others = scope.filters.filter((filter) => filter.name !== name);

  useWindowEvent("pointerdown", (event) => {
    if (!root.current?.contains(event.target as Node)) setOpen(false);
  });

  function close() {
    setOpen(false);
    button.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape" || !isOpen) return;
    event.stopPropagation();
    close();
  }

  function choose(value: string | null) {
    close();
    onChange(value === null ? others : [...others, { name, value }]);
  }

  return (
    <div ref={root} class={chosen ? "label-menu active" : "label-menu"} onKeyDown={onKeyDown}>
      <button ref={button} class="control dropdown" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <span class="muted">{name}</span> <span>{chosen?.value ?? "all"}</span>
      </button>
      {isOpen && <ValueList name={name} store={store} scope={{ ...scope, filters: others }} onChoose={choose} />}
    </div>
  );
}

interface ValueListProps extends Pick<Props, "store" | "scope"> {
  name: string;
  /** Null stands for all values. */
  onChoose: (value: string | null) => void;
}

function ValueList({ name, store, scope, onChoose }: ValueListProps) {
  const key = JSON.stringify([name, scope]);
  const { value: values, error, loading } = useLoad(key, (signal) => store.labelValues(name, scope, signal));
  const [search, setSearch] = useState("");
  const isMatch = searchFor(search);
  const matches = values?.filter(({ value }) => isMatch(value)) ?? [];
  return (
    <div class="value-list" role="group" aria-label={`Values of ${name}`}>
      {values && values.length > VALUES_WITHOUT_SEARCH && (
        <input class="control" placeholder="Find a value" onInput={(event) => setSearch(event.currentTarget.value)} />
      )}
      <button onClick={() => onChoose(null)}>All</button>
      {matches.slice(0, MAX_VALUES_SHOWN).map(({ value, processes }) => (
        <button key={value} onClick={() => onChoose(value)}>
          <span>{value}</span> <span class="muted">{formatCount(processes, "process", "processes")}</span>
        </button>
      ))}
      {matches.length > MAX_VALUES_SHOWN && <p>{formatCount(matches.length - MAX_VALUES_SHOWN, "more value")}</p>}
      {loading && <p>Loading…</p>}
      {error !== null && <p role="alert">{error}</p>}
    </div>
  );
}
