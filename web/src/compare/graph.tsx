import { useMemo } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { useDarkTheme } from "../browser/theme";
import { Segments, type Option } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import type { FlameGraph } from "../data/answers";
import { SearchBox, SWITCHES, Switches, Transforms, type Switch } from "../explore/stage-controls";
import { Breadcrumbs } from "../flame/breadcrumbs";
import { DARK, LIGHT } from "../flame/colours";
import { FlameCanvas } from "../flame/flame-canvas";
import { Minimap } from "../flame/minimap";
import { buildTree, followPath, ROOT, type FlameTree } from "../flame/tree";
import { useAskedGraph, useLooks, type Graph } from "../flame/use-graph";
import type { SetZoom } from "../flame/use-navigation";
import { parseZoom } from "../flame/zoom";
import { useView } from "../state/use-view";
import type { View } from "../state/view";
import { targetOf } from "../text/change";
import { SIDE_TITLES, SIDES, type Side } from "./answers";
import type { CompareSource } from "./source";

const TABS: Option<View["tab"]>[] = [
  ["flame", "Difference"],
  ["sides", "Side by side"],
];

interface Props {
  source: CompareSource;
  hovered: Set<string> | null;
}

export function GraphPanel({ source, hovered }: Props) {
  const { view, update } = useView();
  const { invert, recursion, frameworks } = view;
  const asker = { key: source.key, tick: source.tick, type: "", ask: source.graph.bind(source) };
  const loaded = useAskedGraph(asker, { invert, recursion, frameworks }, view.zoom);
  const tab = view.tab === "sides" ? "sides" : "flame";
  const switches = SWITCHES.filter(({ name }) => source.download ?? (name === "invert" || name === "widest"));
  const flip = ({ name }: Switch) => update({ [name]: !view[name], ...(name !== "widest" && { zoom: "" }) });
  useKeys({
    ...Object.fromEntries(TABS.map(([name], index) => [index + 1, () => update({ tab: name })])),
    ...Object.fromEntries(switches.map((option) => [option.key, () => flip(option)])),
  });
  return (
    <section class="panel stage">
      <header>
        <Segments label="View" value={tab} options={TABS} onChange={(name) => update({ tab: name })} />
        <Switches switches={switches} onFlip={flip} />
        <Transforms switches={switches} onFlip={flip} />
        <SearchBox />
      </header>
      <LoadedPart loaded={loaded}>
        {(value) => <Graphs loaded={value} hovered={hovered} bySide={tab === "sides"} />}
      </LoadedPart>
    </section>
  );
}

interface GraphProps {
  loaded: Graph;
  hovered: Set<string> | null;
}

function useZoom(tree: FlameTree) {
  const { view, update } = useView();
  const onZoom: SetZoom = (text, entry, more) => update({ ...more, zoom: text }, entry);
  return { zoom: useMemo(() => parseZoom(tree, view.zoom), [tree, view.zoom]), onZoom };
}

function Graphs({ loaded, hovered, bySide }: GraphProps & { bySide: boolean }) {
  const { view } = useView();
  const { tree, shape } = loaded;
  const looks = useLooks(loaded, hovered);
  const { zoom, onZoom } = useZoom(tree);
  if (!(tree.width[ROOT] > 0)) return <p class="placeholder">Neither side has samples here.</p>;
  return (
    <>
      <p class="caption flame-caption">
        <span>
          {bySide ? (
            <>
              Width is <b>a share of that side</b>.
            </>
          ) : (
            <>
              Width is <b>base and target together</b>, so what is gone stays in sight.
            </>
          )}
          {shape.invert && " Callers are below what they call."}
        </span>
        <Legend />
      </p>
      <div class="flame-bar">
        <Breadcrumbs tree={tree} node={zoom.node} isZoomed={view.zoom !== ""} onZoom={onZoom} />
      </div>
      {bySide ? (
        <div class="both-graphs">
          {SIDES.map((side) => (
            <OneSide key={side} side={side} loaded={loaded} hovered={hovered} />
          ))}
        </div>
      ) : (
        <>
          <Minimap looks={looks} slice={zoom.slice} onZoom={onZoom} />
          <FlameCanvas label="Differential flame graph" {...{ loaded, looks, zoom, onZoom }} isMain />
        </>
      )}
    </>
  );
}

/** The same nodes, as wide as they are on one side. */
function treeOfSide({ names, nodes }: FlameGraph, side: Side, widestFirst: boolean): FlameTree {
  const of = (both: number[], base: number[] = []) =>
    side === "base" ? base : both.map((value, node) => targetOf(value, base[node]));
  const own = { ...nodes, self: of(nodes.self, nodes.base_self), total: of(nodes.total, nodes.base_total) };
  return buildTree({ names, nodes: own }, widestFirst);
}

function OneSide({ side, loaded: both, hovered }: GraphProps & { side: Side }) {
  const { view } = useView();
  const widest = view.widest || Boolean(both.shape.invert);
  const loaded = useMemo(() => ({ ...both, tree: treeOfSide(both.graph, side, widest) }), [both, widest]);
  const looks = useLooks(loaded, hovered);
  const { zoom, onZoom } = useZoom(loaded.tree);
  const isThere = loaded.tree.width[followPath(both.tree, view.zoom.split("_")[0])] > 0;
  return (
    <div>
      <h3>{SIDE_TITLES[side]}</h3>
      {isThere ? (
        <FlameCanvas
          label={`Flame graph of the ${side}`}
          {...{ loaded, looks, zoom, onZoom }}
          isMain={side === "target"}
        />
      ) : (
        <p class="placeholder">The {side} has no samples here.</p>
      )}
    </div>
  );
}

const STEPS = [
  "Gone",
  "Half or less",
  "Over a fifth less",
  "Less",
  "May be chance",
  "More",
  "Over a quarter more",
  "Twice or more",
  "New",
];

function Legend() {
  const { changes } = useDarkTheme() ? DARK : LIGHT;
  return (
    <span class="change-legend">
      Gone · less
      <span>
        {changes.map((colour, step) => (
          <i key={step} title={STEPS[step]} style={{ background: colour }} />
        ))}
      </span>
      more · new
    </span>
  );
}
