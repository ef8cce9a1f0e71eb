// The controls above a flame graph.
import { useRef } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { Menu } from "../controls/popup";
import { useView } from "../state/use-view";
import { displayName } from "../text/function-names";

export const SWITCHES = [
  { name: "invert", key: "v", title: "Inverted", tabs: ["flame"] },
  { name: "recursion", key: "r", title: "Fold recursion", tabs: ["flame", "sandwich", "graph"] },
  { name: "frameworks", key: "k", title: "Fold frameworks", tabs: ["flame", "sandwich", "graph"] },
  { name: "widest", key: "o", title: "Widest first", tabs: ["flame", "sandwich"] },
] as const;

export type Switch = (typeof SWITCHES)[number];

interface SwitchesProps {
  switches: Switch[];
  onFlip: (option: Switch) => void;
}

export function Switches({ switches, onFlip }: SwitchesProps) {
  const { view } = useView();
  const item = (option: Switch, close: () => void) => (
    <button
      key={option.name}
      class="item switch"
      aria-pressed={view[option.name]}
      onClick={() => {
        close();
        onFlip(option);
      }}
    >
      <span>{option.title}</span> <kbd>{option.key}</kbd>
    </button>
  );
  return (
    <Menu label="Shape" button="Shape">
      {(close) => switches.map((option) => item(option, close))}
    </Menu>
  );
}

/** All that makes the stacks differ from what was recorded, each with a way to undo it. */
export function Transforms({ switches, onFlip }: SwitchesProps) {
  const { view, update } = useView();
  const chip = (word: string, name: string, undo: () => void) => (
    <button key={word + name} class="chip" title={`Undo: ${word} ${name}`} onClick={undo}>
      {word} <b class="clip">{displayName(name)}</b>
    </button>
  );
  const chipsOf = (key: "hide" | "drop", word: string) =>
    view[key].map((name) => chip(word, name, () => update({ [key]: view[key].filter((other) => other !== name) })));
  return (
    <div class="transforms" role="group" aria-label="Changes to the stacks">
      {switches.filter(({ name }) => view[name]).map((option) => chip(option.title, "", () => onFlip(option)))}
      {view.focus && chip("Focus", view.focus, () => update({ focus: "" }))}
      {view.root.length > 0 && chip("From", view.root[0], () => update({ root: [], zoom: "" }))}
      {chipsOf("hide", "Hide")}
      {chipsOf("drop", "Drop")}
    </div>
  );
}

/** `/` enters it, Escape clears it, and Enter hands over to the graph, which goes to its next match. */
export function SearchBox({ label = "Search functions" }: { label?: string }) {
  const { view, update } = useView();
  const input = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => input.current!.select() });

  function onKeyDown({ key }: KeyboardEvent) {
    if (key === "Escape") update({ search: "" }, "replace");
    if (key === "Escape" || key === "Enter") input.current!.blur();
    if (key === "Enter") dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
  }

  return (
    <label class="control search-box">
      <input
        ref={input}
        type="search"
        placeholder={label}
        aria-label={label}
        spellcheck={false}
        value={view.search}
        onInput={(event) => update({ search: event.currentTarget.value }, "replace")}
        onKeyDown={onKeyDown}
      />
      {!view.search && <kbd>/</kbd>}
    </label>
  );
}
