import { useMemo } from "preact/hooks";
import { useDarkTheme } from "../browser/theme";
import { Picker, type Option } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import type { Top, TopRow } from "../data/answers";
import { withLabel } from "../data/selector";
import { NO_VALUE } from "../data/source";
import type { Loaded } from "../data/use-load";
import { inspecting, sandwichOf } from "../explore/actions";
import { splittingLabels, useAnswer, type Question } from "../explore/context";
import { DARK, functionColour, LIGHT } from "../flame/colours";
import { sandwichFunction } from "../flame/sandwich";
import { useView } from "../state/use-view";
import type { View } from "../state/view";
import { pathForms, searchFor, shorterForms, shortPath } from "../text/function-names";
import { sortRows } from "./rows";
import "./table.css";
import { TopTable } from "./top-table";

const GROUPS: Option[] = [
  ["function", "by function"],
  ["package", "by package"],
  ["file", "by file"],
];
const LABEL = "label:";

interface Props {
  question: Question;
  functions: Loaded<Top>;
  /** Gets the functions that the row under the pointer stands for. */
  onHover: (names: Set<string> | null) => void;
}

export function TopPanel({ question, functions, onHover }: Props) {
  const { view, update } = useView();
  const { group } = view;
  const others = useAnswer(question, group, async (signal) =>
    group === "function"
      ? null
      : { group, top: await question.source.top(question.selection, { group, limit: 0 }, signal) },
  );
  const own = useMemo(() => functions.value && { group: "function", top: functions.value }, [functions.value]);
  const loaded = group === "function" ? { ...functions, value: own } : others;
  const labels = splittingLabels(question).map((name): Option => [LABEL + name, `by ${name}`]);
  const within = group === "function" && (view.package || view.file);
  const everywhere = { package: "", file: "" };
  return (
    <section class="panel top-panel">
      <header>
        <h2>Top</h2>
        <Picker
          quiet
          label="Group by"
          value={group}
          options={[...GROUPS, ...labels]}
          onChange={(name) => update({ group: name, ...everywhere })}
        />
        {within && (
          <button
            class="chip"
            title={`Undo: only ${within}`}
            onClick={() => update({ group: view.package ? "package" : "file", ...everywhere })}
          >
            in <b class="clip">{shortPath(within)}</b>
          </button>
        )}
      </header>
      <LoadedPart loaded={loaded}>
        {(value) => <Rows {...value} functions={functions.value} onHover={onHover} />}
      </LoadedPart>
    </section>
  );
}

/** What a click on a row does. */
function changeFor(group: string, name: string, view: View): Partial<View> {
  if (group.startsWith(LABEL))
    return { query: withLabel(view.query, group.slice(LABEL.length), name === NO_VALUE ? "" : name) };
  if (group !== "function") return { group: "function", [group]: name };
  return view.tab === "sandwich" ? sandwichOf(name) : inspecting(name);
}

function formsOf(group: string, name: string): string[] {
  if (group === "function") return shorterForms(name);
  if (group === "file") return pathForms(shortPath(name));
  return group === "package" ? pathForms(name, name.includes("/") ? "/" : ".") : [name];
}

interface RowsProps extends Pick<Props, "onHover"> {
  group: string;
  top: Top;
  functions: Top | null;
}

function Rows({ group, top, functions, onHover }: RowsProps) {
  const { view, update } = useView();
  const theme = useDarkTheme() ? DARK : LIGHT;
  const isFunction = group === "function";
  const sorted = useMemo(() => sortRows(top.functions, view.sort, view.reverse), [top, view.sort, view.reverse]);
  const rows = useMemo(() => {
    const isMatch = searchFor(group.startsWith(LABEL) ? "" : view.search);
    const isInside = (row: TopRow) =>
      !isFunction || (["package", "file"] as const).every((key) => !view[key] || row[key] === view[key]);
    return sorted.filter((row) => isInside(row) && isMatch(row.name));
  }, [sorted, view.search, view.package, view.file]);

  function functionsOf({ name }: TopRow): Set<string> | null {
    if (group !== "package" && group !== "file") return isFunction ? new Set([name]) : null;
    return new Set(functions?.functions.filter((row) => row[group] === name).map((row) => row.name));
  }

  const colourOf = (row: TopRow) => functionColour(row.name, row.package ?? row.name, theme);
  return (
    <TopTable
      heading={group.replace(LABEL, "").replace(/^./, (letter) => letter.toUpperCase())}
      rows={rows}
      top={top}
      hasSelf={!group.startsWith(LABEL)}
      chosen={isFunction && view.tab === "sandwich" ? sandwichFunction(view, top) : view.function}
      colourOf={isFunction || group === "package" ? colourOf : null}
      formsOf={(name) => formsOf(group, name)}
      onHover={(row) => onHover(row && functionsOf(row))}
      onChoose={({ name }) => {
        onHover(null);
        update(changeFor(group, name, view));
      }}
    />
  );
}
