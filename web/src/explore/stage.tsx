import { useRef } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { CallGraphView } from "../callgraph/call-graph-view";
import { Segments, type Option } from "../controls/choices";
import { Menu } from "../controls/popup";
import type { Top } from "../data/answers";
import { FlameView } from "../flame/flame-view";
import { Sandwich } from "../flame/sandwich";
import { useView } from "../state/use-view";
import type { View } from "../state/view";
import { displayName } from "../text/function-names";
import type { Question } from "./context";
import { ProfileList } from "./profile-list";

const TABS: Option<View["tab"]>[] = [
  ["flame", "Flame graph"],
  ["sandwich", "Sandwich"],
  ["graph", "Call graph"],
  ["profiles", "Profiles"],
];

const SWITCHES = [
  { name: "invert", key: "v", title: "Inverted", tabs: ["flame"] },
  { name: "recursion", key: "r", title: "Fold recursion", tabs: ["flame", "sandwich", "graph"] },
  { name: "frameworks", key: "k", title: "Fold frameworks", tabs: ["flame", "sandwich", "graph"] },
  { name: "widest", key: "o", title: "Widest first", tabs: ["flame", "sandwich"] },
] as const;

type Switch = (typeof SWITCHES)[number];

interface Props {
  question: Question;
  top: Top | null;
  /** The functions that the pointer is over in the table. */
  hovered: Set<string> | null;
}

/** The large panel, with the views of the selection's stacks. */
export function Stage({ question, top, hovered }: Props) {
  const { view, update } = useView();
  const { store } = question.source;
  const tabs = TABS.filter(([tab]) => store ?? tab !== "profiles");
  const tab = tabs.some(([name]) => name === view.tab) ? view.tab : "flame";
  const switches = SWITCHES.filter(
    (option) =>
      option.tabs.some((name) => name === tab) && !(option.name === "widest" && view.invert && tab === "flame"),
  );
  // Another shape has other paths.
  const flip = ({ name }: Switch) =>
    update({ [name]: !view[name], ...(name !== "widest" && { zoom: "", callers: "", callees: "" }) });
  useKeys({
    ...Object.fromEntries(tabs.map(([name], index) => [index + 1, () => update({ tab: name })])),
    ...Object.fromEntries(switches.map((option) => [option.key, () => flip(option)])),
  });

  return (
    <section class="panel stage">
      <header>
        <Segments label="View" value={tab} options={tabs} onChange={(name) => update({ tab: name })} />
        {switches.length > 0 && <Switches switches={switches} onFlip={flip} />}
        <Transforms switches={switches} onFlip={flip} />
        <SearchBox />
      </header>
      {tab === "flame" && <FlameView question={question} hovered={hovered} />}
      {tab === "sandwich" && <Sandwich question={question} top={top} hovered={hovered} />}
      {tab === "graph" && <CallGraphView question={question} hovered={hovered} />}
      {tab === "profiles" && store && <ProfileList question={question} store={store} />}
    </section>
  );
}

interface SwitchesProps {
  switches: Switch[];
  onFlip: (option: Switch) => void;
}

function Switches({ switches, onFlip }: SwitchesProps) {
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
function Transforms({ switches, onFlip }: SwitchesProps) {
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
      {chipsOf("hide", "Hide")}
      {chipsOf("drop", "Drop")}
    </div>
  );
}

/** `/` enters it, Escape clears it, and Enter hands over to the graph, which goes to its next match. */
function SearchBox() {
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
        placeholder="Search functions"
        aria-label="Search functions"
        spellcheck={false}
        value={view.search}
        onInput={(event) => update({ search: event.currentTarget.value }, "replace")}
        onKeyDown={onKeyDown}
      />
      {!view.search && <kbd>/</kbd>}
    </label>
  );
}
