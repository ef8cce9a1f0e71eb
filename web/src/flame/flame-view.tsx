import { useMemo } from "preact/hooks";
import { LoadedPart } from "../controls/load-state";
import { pause } from "../data/poll";
import { useAnswer, type Question } from "../explore/context";
import { useView } from "../state/use-view";
import { shareOf } from "../text/quantity";
import { typePhrase } from "../text/type-names";
import { Breadcrumbs } from "./breadcrumbs";
import { Meaning } from "./caption";
import { FlameCanvas } from "./flame-canvas";
import "./flame.css";
import { Minimap } from "./minimap";
import { matchedTotal, ROOT } from "./tree";
import { useGraph, useLooks, useMatches, type Graph } from "./use-graph";
import type { SetZoom } from "./use-navigation";
import { parseZoom } from "./zoom";

// In milliseconds.
const TYPING_PAUSE = 250;

interface Props {
  question: Question;
  hovered: Set<string> | null;
}

export function FlameView({ question, hovered }: Props) {
  const { invert, recursion, frameworks, zoom } = useView().view;
  const loaded = useGraph(question, { invert, recursion, frameworks }, zoom);
  return (
    <LoadedPart loaded={loaded}>{(value) => <Flame question={question} hovered={hovered} loaded={value} />}</LoadedPart>
  );
}

function Flame({ question, hovered, loaded }: Props & { loaded: Graph }) {
  const { view, update } = useView();
  const { graph, tree, type, shape } = loaded;
  const looks = useLooks(loaded, hovered);
  const zoom = useMemo(() => parseZoom(tree, view.zoom), [tree, view.zoom]);
  const onZoom: SetZoom = (text, entry, more) => update({ ...more, zoom: text }, entry);
  const order = view.widest || shape.invert ? "widest first" : "by name";
  return (
    <>
      <p class="caption flame-caption">
        <span>
          Width is <Meaning summary={graph} type={type} question={question} /> Left to right is {order}, not time.
          {shape.invert && " Callers are below what they call."}
          {graph.omitted_nodes > 0 && " Small frames load as you zoom."}
        </span>
      </p>
      {tree.width[ROOT] > 0 ? (
        <>
          <div class="flame-bar">
            <Breadcrumbs tree={tree} node={zoom.node} isZoomed={view.zoom !== ""} onZoom={onZoom} />
            {view.search ? (
              <Matched question={question} loaded={loaded} />
            ) : (
              zoom.node === ROOT && <Legend loaded={loaded} />
            )}
          </div>
          <Minimap looks={looks} slice={zoom.slice} onZoom={onZoom} />
          <FlameCanvas label="Flame graph" loaded={loaded} looks={looks} zoom={zoom} onZoom={onZoom} isMain />
        </>
      ) : (
        <p class="placeholder">No {typePhrase(type)} was recorded here.</p>
      )}
    </>
  );
}

function Legend({ loaded: { tree } }: { loaded: Graph }) {
  const hasInlined = useMemo(() => tree.inlined.includes(1), [tree]);
  return (
    <span class="legend muted">
      Colour is package
      {hasInlined && <span class="inline-key">Inlined</span>}
      {tree.folded && <span class="fold-key">Folded</span>}
    </span>
  );
}

/** What a pruned graph holds is a lower bound, until the whole has been searched. */
function Matched({ question, loaded: { graph, tree, shape } }: { question: Question; loaded: Graph }) {
  const { search } = useView().view;
  const matches = useMatches(tree)!;
  const inGraph = useMemo(() => matchedTotal(tree, matches), [matches]);
  const isWhole = graph.omitted_nodes === 0;
  const exact = useAnswer(question, [shape, search, isWhole], async (signal) => {
    if (isWhole) return null;
    await pause(TYPING_PAUSE, signal);
    return question.source.flameGraph(question.selection, { ...shape, invert: false, search, maxNodes: 1 }, signal);
  });
  const whole = exact.loading || exact.error !== null ? null : exact.value;
  const value = whole?.matched ?? inGraph;
  const isExact = isWhole || whole !== null;
  const hasNone = isExact && value === 0 && !matches.includes(true, ROOT + 1);
  return (
    <output class="matched">
      {hasNone ? "No match" : `${isExact ? "" : "At least "}${shareOf(value, whole ?? graph)} matched`}
    </output>
  );
}
