import type { FlameNodes } from "../data/answers";
import { buildTree, type FlameTree } from "../flame/tree";
import type { Random } from "./random";

export interface Stack {
  /** Root first. A name that ends in "*" is that function, inlined. */
  frames: string[];
  value: number;
}

/** The tree of some stacks as the server would send it. Nodes deeper than `maxDepth` are left out. */
export function treeOf(stacks: Stack[], maxDepth = Infinity): FlameTree {
  const names: string[] = [];
  const nodes: FlameNodes = { parent: [], name: [], self: [], total: [], inlined: [] };

  function add(frame: string, parent: number, depth: number, through: Stack[]) {
    const node = nodes.parent.push(parent) - 1;
    const name = frame.replace(/\*$/, "");
    if (!names.includes(name)) names.push(name);
    nodes.name.push(names.indexOf(name));
    nodes.inlined.push(Number(name !== frame));
    nodes.self.push(sum(through.filter(({ frames }) => frames.length === depth)));
    nodes.total.push(sum(through));
    if (depth === maxDepth) return;
    for (const child of [...new Set(through.flatMap(({ frames }) => frames.slice(depth, depth + 1)))].sort()) {
      add(
        child,
        node,
        depth + 1,
        through.filter(({ frames }) => frames[depth] === child),
      );
    }
  }

  add("total", -1, 0, stacks);
  return buildTree({ names, nodes });
}

export function sum(stacks: Stack[]): number {
  return stacks.reduce((total, { value }) => total + value, 0);
}

/** Few names, so that recursion and shared prefixes are common. Values span several magnitudes. */
export function randomStacks(random: Random, { signed = false } = {}): Stack[] {
  const frames = ["a", "a*", "b", "c", "d"];
  return Array.from({ length: 1 + random(40) }, () => ({
    frames: Array.from({ length: random(8) }, () => frames[random(frames.length)]),
    value: (1 + random(10 ** (1 + random(5)))) * (signed && random(3) === 0 ? -1 : 1),
  }));
}
