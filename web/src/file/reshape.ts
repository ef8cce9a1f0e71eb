// As src/analysis/reshape.h, which has the rules.
import type { Shape } from "../data/source";
import { NameTree } from "./name-tree";
import type { WholeProfile } from "./whole-profile";

interface Image {
  node: number;
  counts: boolean;
  inFramework: boolean;
}

export function reshaped({ strings, frames }: WholeProfile, tree: NameTree, shape: Shape): NameTree {
  if (!shape.recursion && !shape.frameworks && !shape.root) return tree;
  const root = shape.root ? strings.indexOf(shape.root) : null;
  const out = new NameTree(tree.nameCount);

  function frameNamed(name: number, node: number): number {
    while (node !== 0 && out.name[node] !== name) node = out.parent[node];
    return node;
  }

  function imageOf(node: number, above: Image): Image {
    const isRoot = root === tree.name[node] && !above.counts;
    if (root !== null && !isRoot && above.counts === Boolean(shape.invert)) return above;
    const inFramework = Boolean(shape.frameworks) && frames.framework[tree.frame[node]] === 1 && !isRoot;
    const earlier =
      inFramework && above.inFramework ? above.node : shape.recursion && frameNamed(tree.name[node], above.node);
    if (earlier) out.folded[earlier] = 1;
    const image = earlier || out.child(above.node, tree.name[node], tree.frame[node], tree.inlined[node]);
    return { node: image, counts: above.counts || isRoot, inFramework };
  }

  const images: Image[] = [{ node: 0, counts: root === null, inFramework: false }];
  for (let node = 1; node < tree.size; node++) images.push(imageOf(node, images[tree.parent[node]]));
  images.forEach((image, node) => (out.self[image.node] += image.counts ? tree.self[node] : 0));
  return withoutEmptyNodes(out);
}

function withoutEmptyNodes(tree: NameTree): NameTree {
  const width = tree.totals(tree.self.map(Math.abs));
  const out = new NameTree(tree.nameCount);
  const ids = new Int32Array(tree.size);
  out.self[0] = tree.self[0];
  for (let node = 1; node < tree.size; node++) {
    if (width[node] === 0) continue;
    const id = (ids[node] = out.add(ids[tree.parent[node]], tree.name[node], tree.frame[node], tree.inlined[node]));
    out.self[id] = tree.self[node];
    out.folded[id] = tree.folded[node];
  }
  return out;
}
