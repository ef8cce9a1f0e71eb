import { useMemo } from "preact/hooks";
import { LoadedPart } from "../controls/load-state";
import type { Top } from "../data/answers";
import { ActionButtons } from "../explore/actions";
import type { Question } from "../explore/context";
import { useView } from "../state/use-view";
import { displayName } from "../text/function-names";
import { formatCost, shareOf } from "../text/quantity";
import { Meaning } from "./caption";
import { FlameCanvas } from "./flame-canvas";
import { ROOT } from "./tree";
import { useGraph, useLooks, type Graph } from "./use-graph";
import type { SetZoom } from "./use-navigation";
import { parseZoom } from "./zoom";

interface Props {
  question: Question;
  hovered: Set<string> | null;
}

/** The function of the sandwich: the chosen one, else the panel's, else the hottest. */
export function sandwichFunction(view: { sandwich: string; function: string }, top: Top | null): string {
  return view.sandwich || view.function || (top?.functions.at(0)?.name ?? "");
}

/** One function, with all that leads to it above and all that it calls below. */
export function Sandwich({ question, top, hovered }: Props & { top: Top | null }) {
  const name = sandwichFunction(useView().view, top);
  if (!top) return <div class="skeleton" />;
  if (!name) return <p class="placeholder">There are no functions here.</p>;
  const total = top.functions.find((row) => row.name === name)?.total ?? 0;
  return (
    <>
      <p class="caption flame-caption">
        <span>
          Width is <Meaning summary={top} type={question.selection.type} question={question} /> Choose another function
          in the table.
        </span>
      </p>
      <div class="flame-bar">
        <strong class="clip sandwich-name" title={name}>
          {displayName(name)}
        </strong>
        <span class="muted grow clip">
          {formatCost(total, top)} · {shareOf(total, top)}
        </span>
        <ActionButtons name={name} without="cx" />
      </div>
      <Half side="callers" name={name} question={question} hovered={hovered} />
      <Half side="callees" name={name} question={question} hovered={hovered} />
    </>
  );
}

type HalfProps = Props & { side: "callers" | "callees" };

const TITLES = { callers: "Callers", callees: "Callees" };

function Half({ side, name, question, hovered }: HalfProps & { name: string }) {
  const { view } = useView();
  const { recursion, frameworks } = view;
  const loaded = useGraph(question, { root: name, invert: side === "callers", recursion, frameworks }, view[side]);
  return (
    <div class={`sandwich-half ${side}`}>
      <h3>{TITLES[side]}</h3>
      <div>
        <LoadedPart loaded={loaded}>
          {(value) =>
            value.tree.width[ROOT] > 0 ? (
              <HalfGraph side={side} loaded={value} hovered={hovered} />
            ) : (
              <p class="placeholder">This function is in no stack here.</p>
            )
          }
        </LoadedPart>
      </div>
    </div>
  );
}

function HalfGraph({ side, loaded, hovered }: Omit<HalfProps, "question"> & { loaded: Graph }) {
  const { view, update } = useView();
  const looks = useLooks(loaded, hovered);
  const zoom = useMemo(() => parseZoom(loaded.tree, view[side]), [loaded.tree, view[side]]);
  // The panel may follow the click, and the sandwich must not follow the panel.
  const onZoom: SetZoom = (text, entry, more) => update({ ...more, sandwich: loaded.shape.root, [side]: text }, entry);
  return (
    <FlameCanvas
      label={TITLES[side]}
      loaded={loaded}
      looks={looks}
      zoom={zoom}
      onZoom={onZoom}
      isMain={side === "callees"}
    />
  );
}
