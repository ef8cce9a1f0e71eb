import { useEffect, useMemo, useRef } from "preact/hooks";
import { useDarkTheme } from "../browser/theme";
import type { FlameGraph } from "../data/answers";
import type { FlameRequest, Shape } from "../data/source";
import { useLoad, type Loaded } from "../data/use-load";
import type { Question } from "../explore/context";
import { useView } from "../state/use-view";
import { searchFor } from "../text/function-names";
import { changeColour, DARK, functionColour, LIGHT } from "./colours";
import type { Looks } from "./paint";
import { buildTree, followPath, namesTo, type FlameTree } from "./tree";

export interface Graph {
  graph: FlameGraph;
  tree: FlameTree;
  /** These three are what it was loaded for. */
  type: string;
  shape: Shape;
  path: string;
}

// Each round finds thousands of frames more of the path.
const MOST_ROUNDS = 8;

/** Where a graph comes from. `key` and `tick` are as `useLoad` takes them. */
export interface GraphAsker {
  key: unknown;
  tick: unknown;
  type: string;
  ask: (request: FlameRequest, signal: AbortSignal) => Promise<FlameGraph>;
}

export function useGraph({ source, selection, asked, scope }: Question, shape: Shape, zoom: string): Loaded<Graph> {
  const ask: GraphAsker["ask"] = (request, signal) => source.flameGraph(selection, request, signal);
  return useAskedGraph({ key: { ...selection, ...asked }, tick: scope, type: selection.type, ask }, shape, zoom);
}

/**
 * Loads a flame graph, and again with more detail whenever the zoom goes into one that was pruned. A URL has only
 * hashes of the zoomed frame's path, so a link to a small frame takes a few rounds to learn the names.
 */
export function useAskedGraph({ key, tick, type, ask }: GraphAsker, shape: Shape, zoom: string): Loaded<Graph> {
  const path = zoom.split("_")[0];
  const last = useRef<FlameTree | null>(null);
  async function load(signal: AbortSignal) {
    let names = last.current ? namesTo(last.current, followPath(last.current, path)) : [];
    for (let round = 1; ; round++) {
      const graph = await ask({ ...shape, zoom: names }, signal);
      const tree = buildTree(graph);
      const found = namesTo(tree, followPath(tree, path));
      if (graph.omitted_nodes === 0 || found.join("\n") === names.join("\n") || round === MOST_ROUNDS) {
        return { graph, tree, type, shape, path };
      }
      names = found;
    }
  }
  const loaded = useLoad([key, shape], load, { tick });
  const { value } = loaded;
  last.current = value?.tree ?? null;
  useEffect(() => {
    if (value && !loaded.loading && value.graph.omitted_nodes > 0 && value.path !== path) loaded.refresh();
  }, [value, path]);

  // Leaves are many and unrelated, so by name they would be a jumble.
  const widest = useView().view.widest || Boolean(value?.shape.invert);
  const ordered = useMemo(
    () => (value && widest ? { ...value, tree: buildTree(value.graph, true) } : value),
    [value, widest],
  );
  return { ...loaded, value: ordered };
}

/** Which of the names the search matches, or null if there is no search. */
export function useMatches(tree: FlameTree): boolean[] | null {
  const { search } = useView().view;
  return useMemo(() => (search ? tree.names.map(searchFor(search)) : null), [tree, search]);
}

/** What is hovered or searched for stands out from a faded rest. The panel's function stands out from the others. */
export function useLooks({ graph, tree }: Graph, hovered: Set<string> | null): Looks {
  const theme = useDarkTheme() ? DARK : LIGHT;
  const inspected = useView().view.function;
  const matches = useMatches(tree);
  return useMemo(() => {
    const { names, packages } = graph;
    const picked = hovered ? names.map((name) => hovered.has(name)) : matches;
    const colour = (index: number) => {
      if (picked) return picked[index] ? theme.picked : theme.faded;
      return names[index] === inspected ? theme.text : functionColour(names[index], packages[index], theme);
    };
    const known = new Array<string | undefined>(names.length);
    const byName = (node: number) => (known[tree.name[node]] ??= colour(tree.name[node]));
    const { change } = tree;
    const byChange = (node: number) =>
      picked || names[tree.name[node]] === inspected ? byName(node) : changeColour(change![node], theme);
    return { tree, theme, colourOf: change ? byChange : byName };
  }, [tree, theme, hovered, matches, inspected]);
}
