// The controls that choose the two sides.
import { chooseFiles } from "../browser/files";
import { Calendar } from "../controls/calendar";
import { IconButton } from "../controls/choices";
import { Menu } from "../controls/popup";
import { originOf, wholeServices, withLabel } from "../data/selector";
import { useLoad } from "../data/use-load";
import { splittingLabels, type Question } from "../explore/context";
import { SelectorInput } from "../explore/selector-input";
import { fixedRange, roughSpan } from "../state/range";
import { useView } from "../state/use-view";
import { DEFAULT_VIEW, type View } from "../state/view";
import { formatSpan } from "../text/time";
import { VERSION_LABEL } from "../timeline/deploys";
import { SIDE_TITLES, type Side } from "./answers";
import type { BarProps } from "./compare-bar";

const OFFSETS = [
  ["1h", "An hour earlier"],
  ["1d", "A day earlier"],
  ["7d", "A week earlier"],
];
const SAME_TIME = { offset: "", base_from: "", base_to: "" };
// The selector reaches the others.
const MOST_VALUES = 8;
// As parse_pair of src/compare/matching.cc reads it: the `=` of an operator's name does not part the two.
const PAIR = /^(.+?)(?<![=!<+*/-]|operator>?)=(?!=)(.+)$/s;

export function Sides(props: BarProps) {
  const { view, update } = useView();
  const { files, onFiles, question } = props;

  function swap() {
    onFiles({ base: files.target, target: files.base });
    const same = view.same.map((pair) => pair.replace(PAIR, "$2=$1"));
    const work = view.work.split(",").reverse().join();
    const times = { ...swappedTimes(view, question), ...(originOf(view.query) && SAME_TIME) };
    update({ base: view.query, query: view.base || view.query, same, work, zoom: "", ...times });
  }

  return (
    <div class="query-bar sides">
      <SideChoice side="base" {...props} />
      <IconButton icon="swap" label="Swap the sides" onClick={swap} />
      <SideChoice side="target" {...props} />
    </div>
  );
}

function swappedTimes(view: View, question: Question | null): Partial<View> {
  const { from, to } = question?.scope ?? view;
  if (view.base_from || view.base_to) {
    return { from: view.base_from || from, to: view.base_to || to, base_from: from, base_to: to };
  }
  const earlier = view.offset && roughSpan({ from: `now-${view.offset}`, to: "now" }, 1e10);
  if (!earlier) return view.from === "" ? { from: DEFAULT_VIEW.from, to: DEFAULT_VIEW.to } : {};
  const shift = earlier.to - earlier.from;
  return {
    ...fixedRange({ from: Number(from) - shift, to: Number(to) - shift }),
    offset: "",
    base_from: from,
    base_to: to,
  };
}

function SideChoice({ side, source, store, question, files, onFiles }: BarProps & { side: Side }) {
  const { view, update } = useView();
  const query = (side === "base" && view.base) || view.query;
  const setFiles = (chosen: File[]) => onFiles({ ...files, [side]: chosen });

  function choose(text: string) {
    setFiles([]);
    const time = view.from === "" && !originOf(text) ? { from: DEFAULT_VIEW.from, to: DEFAULT_VIEW.to } : {};
    if (side === "base") return update({ base: text, ...time, ...(originOf(text) && SAME_TIME) });
    // A base at another time follows the target's selector, but a pin has no other time.
    update({ query: text, ...time, ...(originOf(text) && { base: view.base || view.query }) });
  }

  const [first, ...more] = files[side];
  return (
    <div class={`side of-${side}`} role="group" aria-label={SIDE_TITLES[side]}>
      <Menu label={`Choices for the ${side}`} button={<strong>{SIDE_TITLES[side]}</strong>}>
        {(close) => (
          <div onClick={close}>
            {question && <Choices {...{ source, store, question, query }} onChoose={choose} />}
            <button class="item switch" aria-pressed={files[side].length > 0} onClick={() => chooseFiles(setFiles)}>
              <span>Files…</span> <small class="muted">several are repeated runs</small>
            </button>
          </div>
        )}
      </Menu>
      {files[side].length > 0 ? (
        <button class="chip" title="Take the files away" onClick={() => setFiles([])}>
          <b class="clip">{first.name + (more.length > 0 ? ` and ${more.length} more` : "")}</b>
        </button>
      ) : (
        <>
          <SelectorInput source={source} query={query} label={`Selector of the ${side}`} onChoose={choose} />
          {side === "base" && !originOf(query) && <BaseTime />}
        </>
      )}
    </div>
  );
}

interface ChoicesProps extends Pick<BarProps, "source" | "store"> {
  question: Question;
  query: string;
  onChoose: (query: string) => void;
}

/** The versions and nodes of the service, and the pins. */
function Choices({ source, store, question, query, onChoose }: ChoicesProps) {
  const whole = wholeServices(question.asked.query);
  const names = splittingLabels(question).filter((name, index) => index === 0 || name === VERSION_LABEL);
  const { value: choices } = useLoad([whole, names], async (signal) => {
    const valuesOf = async (name: string) => {
      const { values } = await source.labelValues({ ...question.scope, query: whole }, name, "", signal);
      return values.slice(-MOST_VALUES).map(({ value }) => [name, value, withLabel(whole, name, value)]);
    };
    const [pins, ...labels] = await Promise.all([store.pins(signal), ...[...names].reverse().map(valuesOf)]);
    return [...labels.flat(), ...pins.map(({ name }) => ["pin", name, `pin:${name}`])];
  });
  return (
    <>
      {choices?.map(([kind, name, text]) => (
        <button key={text} class="item switch" aria-pressed={text === query} onClick={() => onChoose(text)}>
          <span class="clip">{name}</span> <small class="muted">{kind}</small>
        </button>
      ))}
    </>
  );
}

function BaseTime() {
  const { view, update } = useView();
  const now = Date.now() / 1000;
  const own =
    view.base_from || view.base_to ? { from: view.base_from || view.from, to: view.base_to || view.to } : null;
  const span = roughSpan(own ?? view, now);
  const title = view.offset
    ? (OFFSETS.find(([offset]) => offset === view.offset)?.[1] ?? `${view.offset} earlier`)
    : own && (span ? formatSpan(span.from, span.to) : `${own.from} – ${own.to}`);
  return (
    <Menu label="Time of the base" active={Boolean(title)} button={<span class="clip">{title ?? "Same time"}</span>}>
      {(close) => {
        const choose = (change: Partial<View>) => {
          close();
          update({ base: view.base || view.query, ...SAME_TIME, ...change });
        };
        return (
          <>
            {[["", "Same time"], ...OFFSETS].map(([offset, text]) => (
              <button key={offset} class="item" onClick={() => choose({ offset })}>
                {text}
              </button>
            ))}
            <hr />
            <Calendar
              span={span ?? { from: now - 3600, to: now }}
              onChoose={(chosen) => choose({ base_from: fixedRange(chosen).from, base_to: fixedRange(chosen).to })}
            />
          </>
        );
      }}
    </Menu>
  );
}
