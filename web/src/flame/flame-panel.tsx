import { useMemo } from "preact/hooks";
import { useWindowEvent } from "../browser/hooks";
import type { FlameGraph, Summary } from "../data/source";
import type { UpdateView } from "../state/use-view";
import type { View } from "../state/view";
import { searchFor } from "../text/function-names";
import { formatCount, formatShare } from "../text/quantity";
import { typePhrase } from "../text/type-names";
import { Breadcrumbs } from "./breadcrumbs";
import { FlameCanvas } from "./flame-canvas";
import "./flame.css";
import { SearchBox } from "./search-box";
import { buildTree, followPath, matchedTotal, ROOT, zoomPath } from "./tree";

interface Props {
  graph: FlameGraph;
  typeId: string;
  /** The function to pick out in place of the search's matches, or "". */
  highlight: string;
  view: View;
  update: UpdateView;
}

export function FlamePanel({ graph, typeId, highlight, view, update }: Props) {
  const tree = useMemo(() => buildTree(graph), [graph]);
  const focus = useMemo(() => followPath(tree, view.zoom), [tree, view.zoom]);
  const matches = useMemo(() => (view.search ? tree.names.map(searchFor(view.search)) : null), [tree, view.search]);
  const emphasis = useMemo(
    () => (tree.names.includes(highlight) ? tree.names.map((name) => name === highlight) : matches),
    [tree, highlight, matches],
  );
  const zoomTo = (node: number) => update({ zoom: zoomPath(tree, node) });

  useWindowEvent("keydown", (event) => {
    if (event.key === "Escape") update({ zoom: "", highlight: "" });
  });

  return (
    <section class="panel flame-panel">
      <header>
        <h2>Flame graph</h2>
        <Breadcrumbs tree={tree} focus={focus} onZoom={zoomTo} />
        {matches && (
          <output class="matched">
            {matches.includes(true) ? `${formatShare(matchedTotal(tree, matches), graph.total)} matched` : "No match"}
          </output>
        )}
        <SearchBox text={view.search} onChange={(search) => update({ search, highlight: "" }, "replace")} />
      </header>
      <Caption graph={graph} typeId={typeId} />
      {tree.width[ROOT] > 0 ? (
        <FlameCanvas tree={tree} summary={graph} focus={focus} emphasis={emphasis} onZoom={zoomTo} />
      ) : (
        <p class="placeholder">These profiles recorded no {typePhrase(typeId)}.</p>
      )}
    </section>
  );
}

function Caption({ graph, typeId }: { graph: FlameGraph; typeId: string }) {
  return (
    <p class="flame-caption">
      <span>
        Width is <b>{typePhrase(typeId)}</b>
        {graph.work && (
          <>
            {" "}
            <b>per operation</b>, over {formatCount(graph.work, "operation")}
          </>
        )}
        <Origin summary={graph} />. Left to right is by name, not time.
        {graph.omitted_nodes > 0 && ` Too small to show: ${formatCount(graph.omitted_nodes, "frame")}.`}
      </span>
      <span>
        Colour is package <i class="inline-key" /> Inlined
      </span>
    </p>
  );
}

/** Files are always added up. Only a store, which knows their times, averages a gauge. */
function Origin({ summary: { kind, profiles, processes } }: { summary: Summary }) {
  const count = <b>{formatCount(profiles, "profile")}</b>;
  if (processes === undefined) return profiles > 1 ? <>, summed over {count}</> : null;
  return (
    <>
      , {kind === "gauge" ? "averaged" : "summed"} over {count} from{" "}
      <b>{formatCount(processes, "process", "processes")}</b>
    </>
  );
}
