import { useKeys } from "../browser/keys";
import { CallGraphView } from "../callgraph/call-graph-view";
import { MergedVersions } from "../compare/matches";
import { Segments, type Option } from "../controls/choices";
import type { Top } from "../data/answers";
import { FlameView } from "../flame/flame-view";
import { Sandwich } from "../flame/sandwich";
import { useView } from "../state/use-view";
import type { View } from "../state/view";
import type { Question } from "./context";
import { ProfileList } from "./profile-list";
import { SearchBox, SWITCHES, Switches, Transforms, type Switch } from "./stage-controls";

const TABS: Option<View["tab"]>[] = [
  ["flame", "Flame graph"],
  ["sandwich", "Sandwich"],
  ["graph", "Call graph"],
  ["profiles", "Profiles"],
];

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
        {store && tab !== "profiles" && <MergedVersions matches={top?.matches} />}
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
