// The whole of an inverted tree can have as many nodes as all the stacks have frames, so only what can be seen is made.
import { NameTree } from "./name-tree";

/** Samples whose next frame, on the way from their leaf to their root, is one node of the source. */
interface Strand {
  node: number;
  value: number;
  width: number;
}

export interface Inverted {
  tree: NameTree;
  total: number[];
  /** Nodes whose children were not made. */
  omitted: number;
}

/**
 * Makes the children of each node on the path `zoom`, and of each that is at least `detail` of the root's width, or
 * below that path, of its last node's.
 */
export function inverted(source: NameTree, zoom: number[], detail: number): Inverted {
  const tree = new NameTree(source.nameCount);
  const all = source.self.flatMap((value, node) => (value === 0 ? [] : { node, value, width: Math.abs(value) }));
  const total = [sumOf(all, "value")];
  let omitted = 0;

  // `steps` counts the names of the path that lead to the node, or is -1 if it is off the path.
  const pending = [{ node: 0, strands: all, steps: 0, least: detail * sumOf(all, "width") }];
  for (let next; (next = pending.pop());) {
    const { node, strands, steps } = next;
    const width = sumOf(strands, "width");
    const least = steps === zoom.length ? detail * width : next.least;
    const ending = strands.filter((strand) => strand.node === 0);
    tree.self[node] = sumOf(ending, "value");
    if (ending.length === strands.length) continue;
    if (steps < 0 && width < least) {
      omitted++;
      continue;
    }
    for (const [name, group] of byName(source, strands)) {
      const inlined = +group.every((strand) => source.inlined[strand.node]);
      const child = tree.add(node, name, source.frame[group[0].node], inlined);
      tree.folded[child] = +group.some((strand) => source.folded[strand.node]);
      total[child] = sumOf(group, "value");
      pending.push({
        node: child,
        strands: callersOf(source, group),
        steps: zoom[steps] === name ? steps + 1 : -1,
        least,
      });
    }
  }
  return { tree, total, omitted };
}

function sumOf(strands: Strand[], key: "value" | "width"): number {
  return strands.reduce((sum, strand) => sum + strand[key], 0);
}

function byName(source: NameTree, strands: Strand[]): Map<number, Strand[]> {
  const groups = new Map<number, Strand[]>();
  for (const strand of strands) {
    if (strand.node === 0) continue;
    const group = groups.get(source.name[strand.node]);
    if (group) group.push(strand);
    else groups.set(source.name[strand.node], [strand]);
  }
  return groups;
}

/** Each strand one frame further. */
function callersOf(source: NameTree, strands: Strand[]): Strand[] {
  return strands.map((strand) => ({ ...strand, node: source.parent[strand.node] }));
}
