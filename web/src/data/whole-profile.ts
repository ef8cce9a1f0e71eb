import type { FlameGraph, FlameNodes, Measure, TopRow } from "./source";

export interface Column extends Measure {
  total: number;
  profiles: number;
  /** One for each sample. */
  values: number[];
}

/** A profile as src/report/export_html.cc writes it. Frames, nodes and samples are each parallel arrays. */
export interface WholeProfile {
  title: string;
  work?: number;
  warnings: string[];
  /** Function names and file names, in byte order. The first is empty. */
  strings: string[];
  /** `name` and `file` are indexes into `strings`. A line of 0 is unknown. */
  frames: { name: number[]; file: number[]; line: number[]; inlined: number[] };
  /** A prefix tree. Node 0 is the root, and the parent of node n is n - up[n]. */
  nodes: { up: number[]; frame: number[] };
  samples: { node: number[] };
  columns: Column[];
  /** An index into `columns`. */
  default_column: number;
}

type Graph = Pick<FlameGraph, "names" | "nodes">;

/** Like FlameNodes, but in no order other than parents first, and with names as indexes into `strings`. */
function mergeByName({ strings, frames, nodes, samples }: WholeProfile, values: number[]): FlameNodes {
  const own = new Float64Array(nodes.up.length);
  const isUsed = new Uint8Array(nodes.up.length);
  values.forEach((value, row) => {
    if (value === 0) return;
    own[samples.node[row]] += value;
    for (let node = samples.node[row]; !isUsed[node]; node -= nodes.up[node]) isUsed[node] = 1;
  });

  const merged: FlameNodes = { parent: [-1], name: [0], self: [own[0]], total: [], inlined: [0] };
  const image = new Int32Array(nodes.up.length);
  const children = new Map<number, number>();
  for (let node = 1; node < nodes.up.length; node++) {
    if (!isUsed[node]) continue;
    const parent = image[node - nodes.up[node]];
    const name = frames.name[nodes.frame[node]];
    const key = parent * strings.length + name;
    let id = children.get(key);
    if (id === undefined) {
      id = merged.parent.push(parent) - 1;
      merged.name.push(name);
      merged.self.push(0);
      merged.inlined.push(1);
      children.set(key, id);
    }
    image[node] = id;
    merged.self[id] += own[node];
    merged.inlined[id] &= frames.inlined[nodes.frame[node]];
  }
  merged.total = merged.self.slice();
  for (let id = merged.total.length - 1; id > 0; id--) merged.total[merged.parent[id]] += merged.total[id];
  return merged;
}

/** Every node, depth first, with siblings by name. */
function depthFirst({ parent, name }: FlameNodes): number[] {
  // 0 ends both lists, since the root is nobody's child.
  const firstChild = new Int32Array(parent.length);
  const nextSibling = new Int32Array(parent.length);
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

/** The graph that the API gives for the same values when it leaves nothing out. */
export function flameGraphOf(profile: WholeProfile, values: number[]): Graph {
  const merged = mergeByName(profile, values);
  const order = depthFirst(merged);
  const position = new Int32Array(order.length);
  order.forEach((node, index) => (position[node] = index));

  const names = ["total"];
  const nameIndex = new Int32Array(profile.strings.length);
  const indexOf = (name: number) => (nameIndex[name] ||= names.push(profile.strings[name]) - 1);
  const nodes = {
    parent: order.map((node) => (node === 0 ? -1 : position[merged.parent[node]])),
    name: order.map((node) => (node === 0 ? 0 : indexOf(merged.name[node]))),
    self: order.map((node) => merged.self[node]),
    total: order.map((node) => merged.total[node]),
    inlined: order.map((node) => merged.inlined[node]),
  };
  return { names, nodes };
}

/** The functions of a graph that leaves nothing out, hottest first. A recursive function counts once in its total. */
export function functionsOf({ names, nodes }: Graph): TopRow[] {
  const rows = names.map((name) => ({ name, self: 0, total: 0 }));
  const timesOnPath = new Int32Array(names.length);
  for (let node = 1; node < nodes.parent.length; node++) {
    for (let left = node - 1; left !== nodes.parent[node]; left = nodes.parent[left]) timesOnPath[nodes.name[left]]--;
    const row = rows[nodes.name[node]];
    row.self += nodes.self[node];
    if (timesOnPath[nodes.name[node]]++ === 0) row.total += nodes.total[node];
  }
  return rows
    .filter(({ self, total }) => self !== 0 || total !== 0)
    .sort(
      (a, b) =>
        Math.abs(b.self) - Math.abs(a.self) || Math.abs(b.total) - Math.abs(a.total) || (a.name < b.name ? -1 : 1),
    );
}
