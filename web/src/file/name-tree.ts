// Stacks by name alone, as src/analysis/name_tree.h has them.
import type { FlameGraph, TopRow } from "../data/answers";
import type { WholeProfile } from "./whole-profile";

/** Parallel arrays by node. Node 0 is the root, and a parent comes before its children. */
export class NameTree {
  readonly parent = [-1];
  /** An index into the profile's `strings`, or whatever else tells frames apart. */
  readonly name = [0];
  /** One of the profile's frames that the node stands for. */
  readonly frame = [0];
  readonly inlined = [0];
  readonly folded = [0];
  readonly self = [0];
  private readonly children = new Map<number, number>();

  /** Names are below `nameCount`. */
  constructor(readonly nameCount: number) {}

  get size(): number {
    return this.parent.length;
  }

  add(parent: number, name: number, frame: number, inlined: number): number {
    this.name.push(name);
    this.frame.push(frame);
    this.inlined.push(inlined);
    this.folded.push(0);
    this.self.push(0);
    return this.parent.push(parent) - 1;
  }

  /** Finds or adds it. It stays inlined only if it is so every time. */
  child(parent: number, name: number, frame: number, inlined: number): number {
    const key = parent * this.nameCount + name;
    let node = this.children.get(key);
    if (node === undefined) this.children.set(key, (node = this.add(parent, name, frame, inlined)));
    this.inlined[node] &= inlined;
    return node;
  }

  totals(own = this.self): number[] {
    const total = own.slice();
    for (let node = this.size - 1; node > 0; node--) total[this.parent[node]] += total[node];
    return total;
  }

  /** Every node, depth first, with siblings by name. */
  depthFirst(): number[] {
    const { parent, name } = this;
    // 0 ends both lists, since the root is nobody's child.
    const firstChild = new Int32Array(this.size);
    const nextSibling = new Int32Array(this.size);
    for (const node of [...parent.keys()].slice(1).sort((a, b) => name[b] - name[a])) {
      nextSibling[node] = firstChild[parent[node]];
      firstChild[parent[node]] = node;
    }
    const order = [];
    for (const pending = [0]; pending.length > 0;) {
      const node = pending.pop()!;
      order.push(node);
      if (nextSibling[node]) pending.push(nextSibling[node]);
      if (firstChild[node]) pending.push(firstChild[node]);
    }
    return order;
  }

  /** The value of the stacks that hold each key, each stack counted once. A node with no key has -1. */
  totalsByKey(keys: ArrayLike<number>, keyCount: number): Float64Array {
    const total = this.totals();
    const sums = new Float64Array(keyCount);
    const timesOnPath = new Int32Array(keyCount);
    let last = 0;
    for (const node of this.depthFirst().slice(1)) {
      for (; last !== this.parent[node]; last = this.parent[last]) if (keys[last] >= 0) timesOnPath[keys[last]]--;
      if (keys[node] >= 0 && timesOnPath[keys[node]]++ === 0) sums[keys[node]] += total[node];
      last = node;
    }
    return sums;
  }
}

/** Merges the stacks that have a value by `names`, which is by frame. A frame whose name is -1 is left out. */
export function mergeStacks(profile: WholeProfile, values: number[], names: number[], nameCount: number): NameTree {
  const { frames, nodes, samples } = profile;
  const own = new Float64Array(nodes.up.length);
  const isUsed = new Uint8Array(nodes.up.length);
  values.forEach((value, row) => {
    if (value === 0) return;
    own[samples.node[row]] += value;
    for (let node = samples.node[row]; !isUsed[node]; node -= nodes.up[node]) isUsed[node] = 1;
  });

  const tree = new NameTree(nameCount);
  tree.self[0] = own[0];
  const image = new Int32Array(nodes.up.length);
  for (let node = 1; node < nodes.up.length; node++) {
    if (!isUsed[node]) continue;
    const [parent, frame] = [image[node - nodes.up[node]], nodes.frame[node]];
    image[node] = names[frame] < 0 ? parent : tree.child(parent, names[frame], frame, frames.inlined[frame]);
    tree.self[image[node]] += own[node];
  }
  return tree;
}

export type Graph = Pick<FlameGraph, "names" | "packages" | "nodes">;

/** The graph as the API gives it. */
export function graphOf({ strings, frames }: WholeProfile, tree: NameTree, total = tree.totals()): Graph {
  const order = tree.depthFirst();
  const position = new Int32Array(order.length);
  order.forEach((node, index) => (position[node] = index));

  const [names, packages] = [["total"], [""]];
  const nameIndex = new Int32Array(strings.length);
  function addName(node: number) {
    packages.push(strings[frames.package[tree.frame[node]]]);
    return names.push(strings[tree.name[node]]) - 1;
  }
  const inOrder = (values: number[]) => order.map((node) => values[node]);
  const nodes = {
    parent: order.map((node) => (node === 0 ? -1 : position[tree.parent[node]])),
    name: order.map((node) => (node === 0 ? 0 : (nameIndex[tree.name[node]] ||= addName(node)))),
    self: inOrder(tree.self),
    total: inOrder(total),
    inlined: inOrder(tree.inlined),
    ...(tree.folded.includes(1) && { folded: inOrder(tree.folded) }),
  };
  return { names, packages, nodes };
}

export interface NamedCost {
  name: number;
  frame: number;
  self: number;
  total: number;
}

/** Of each name that has a value, hottest first. A recursive function counts once in its total. */
export function costsByName(tree: NameTree): NamedCost[] {
  const totals = tree.totalsByKey(tree.name, tree.nameCount);
  const costs = new Map<number, NamedCost>();
  for (let node = 1; node < tree.size; node++) {
    const name = tree.name[node];
    if (!costs.has(name)) costs.set(name, { name, frame: tree.frame[node], self: 0, total: totals[name] });
    costs.get(name)!.self += tree.self[node];
  }
  return [...costs.values()]
    .filter(({ self, total }) => self !== 0 || total !== 0)
    .sort((a, b) => Math.abs(b.self) - Math.abs(a.self) || Math.abs(b.total) - Math.abs(a.total) || a.name - b.name);
}

export function rowOf({ strings }: WholeProfile, { name, self, total }: NamedCost): TopRow {
  return { name: strings[name], self, total };
}
