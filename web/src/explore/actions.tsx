// What can be done with a function, wherever it is shown.
import type { Keys } from "../browser/keys";
import { Link } from "../controls/choices";
import { useView, type ViewState } from "../state/use-view";
import type { View } from "../state/view";

export interface FunctionAction {
  key: string;
  title: string;
  hint: string;
  change: Partial<View>;
}

export function inspecting(name: string): Partial<View> {
  return { function: name, category: "", revision: "", code: "", row: "", find: "" };
}

export function actionsOn(name: string, view: View): FunctionAction[] {
  const adding = (names: string[]) => [...new Set([...names, name])];
  const gone = {
    zoom: "",
    ...(view.function === name && { function: "" }),
    ...(view.sandwich === name && { sandwich: "" }),
  };
  const filters = [
    { key: "f", title: "Focus", hint: "Keep only the stacks with it", change: { focus: name } },
    { key: "h", title: "Hide", hint: "Take it out of the stacks", change: { ...gone, hide: adding(view.hide) } },
    { key: "x", title: "Drop", hint: "Leave out the stacks with it", change: { ...gone, drop: adding(view.drop) } },
  ];
  if (view.page === "compare" || view.page === "exported") {
    const source = { key: "i", title: "Source", hint: "Its lines on both sides", change: inspecting(name) };
    const root = { key: "c", title: "From here", hint: "Start both sides at it", change: { root: [name], zoom: "" } };
    return view.page === "compare" ? [source, root, ...filters] : [source];
  }
  return [
    { key: "i", title: "Details", hint: "History, breakdown and source", change: inspecting(name) },
    { key: "c", title: "Callers", hint: "All its callers and callees", change: sandwichOf(name) },
    ...filters,
  ];
}

export function sandwichOf(name: string): Partial<View> {
  return { tab: "sandwich", sandwich: name, callers: "", callees: "" };
}

export function actionKeys(name: string, { view, update }: ViewState): Keys {
  return Object.fromEntries(actionsOn(name, view).map(({ key, change }) => [key, () => update(change)]));
}

/** `without` holds the keys of those that make no sense here. */
export function ActionButtons({ name, without = "" }: { name: string; without?: string }) {
  const { view } = useView();
  return (
    <span class="actions">
      {actionsOn(name, view)
        .filter(({ key }) => !without.includes(key))
        .map(({ key, title, hint, change }) => (
          <Link key={key} class="control small" title={hint} to={change}>
            {title}
          </Link>
        ))}
    </span>
  );
}
