import type { FlameGraph, FlameNodes } from "../data/answers";
import { hashName } from "../text/function-names";

export const ROOT = 0;

/** A flame graph with its geometry. Every array is indexed by node. */
export interface FlameTree extends FlameNodes {
  names: string[];
  depth: Int32Array;
  /** One past the node's last descendant, which is also its next sibling if it has one. */
  end: Int32Array;
  /** Left edge and width, in the profile's unit. Widths add up magnitudes, so a negative value takes room too. */
  left: Float64Array;
  width: Float64Array;
}

/** Siblings lie in the order of the graph, which is by name, or else widest first. */
export function buildTree({ names, nodes }: Pick<FlameGraph, "names" | "nodes">, widestFirst = false): FlameTree {
  const { parent, self, total } = nodes;
  const count = parent.length;
  const end = new Int32Array(count);
  const width = new Float64Array(count);
  const childTotal = new Float64Array(count);
  for (let node = count - 1; node >= ROOT; node--) {
    const omitted = total[node] - self[node] - childTotal[node];
    width[node] += Math.abs(self[node]) + Math.abs(omitted);
    end[node] ||= node + 1;
    if (node === ROOT) break;
    width[parent[node]] += width[node];
    childTotal[parent[node]] += total[node];
    end[parent[node]] ||= end[node];
  }

  const depth = new Int32Array(count);
  const left = new Float64Array(count);
  const used = new Float64Array(count);
  const order = new Int32Array(count).map((_, node) => node);
  // No node is wider than its parent, so parents still come first.
  if (widestFirst) order.sort((a, b) => width[b] - width[a] || a - b);
  for (const node of order.subarray(1)) {
    depth[node] = depth[parent[node]] + 1;
    left[node] = left[parent[node]] + used[parent[node]];
    used[parent[node]] += width[node];
  }
  return { ...nodes, names, depth, end, left, width };
}

export function nameOf(tree: FlameTree, node: number): string {
  return tree.names[tree.name[node]];
}

/** The nodes from the root down to `node`, both included. */
export function lineage(tree: FlameTree, node: number): number[] {
  const nodes = [];
  for (let at = node; at >= ROOT; at = tree.parent[at]) nodes.push(at);
  return nodes.reverse();
}

/** The functions from below the root down to `node`. */
export function namesTo(tree: FlameTree, node: number): string[] {
  return lineage(tree, node)
    .slice(1)
    .map((at) => nameOf(tree, at));
}

/** Left to right. */
export function childrenOf(tree: FlameTree, node: number): number[] {
  const children = [];
  for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) children.push(child);
  return children.sort((a, b) => tree.left[a] - tree.left[b]);
}

/** Names a node by a short hash for each frame above it. Unlike an index, this stays true when new data comes. */
export function zoomPath(tree: FlameTree, node: number): string {
  return lineage(tree, node)
    .slice(1)
    .map((at) => pathStep(tree, at))
    .join(".");
}

/** The node that a path names or, if that is gone, its nearest ancestor. */
export function followPath(tree: FlameTree, path: string): number {
  let node = ROOT;
  for (const step of path.split(".")) {
    let child = node + 1;
    while (child < tree.end[node] && pathStep(tree, child) !== step) child = tree.end[child];
    if (child >= tree.end[node] || tree.width[child] === 0) break;
    node = child;
  }
  return node;
}

function pathStep(tree: FlameTree, node: number): string {
  // A function can be under one parent twice: once inlined and once called.
  return ((hashName(nameOf(tree, node)) + tree.inlined[node]) % 36 ** 5).toString(36);
}

/** The matching frames that have none above them. `matches` is indexed like `names`. */
export function outermostMatches(tree: FlameTree, matches: boolean[]): number[] {
  const found = [];
  for (let node = ROOT + 1; node < tree.parent.length;) {
    const isMatch = matches[tree.name[node]];
    if (isMatch) found.push(node);
    node = isMatch ? tree.end[node] : node + 1;
  }
  return found;
}

/** The value of all stacks with a matching frame, each counted once. */
export function matchedTotal(tree: FlameTree, matches: boolean[]): number {
  return outermostMatches(tree, matches).reduce((sum, node) => sum + tree.total[node], 0);
}
