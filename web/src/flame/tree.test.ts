import assert from "node:assert/strict";
import { test } from "node:test";
import { randomStacks, sum, treeOf } from "../testing/graphs";
import { forEachSeed } from "../testing/random";
import { buildTree, followPath, lineage, matchedTotal, nameOf, ROOT, zoomPath, type FlameTree } from "./tree";

function framesTo(tree: FlameTree, node: number): string[] {
  return lineage(tree, node).map((at) => nameOf(tree, at) + (tree.inlined[at] ? "*" : ""));
}

test("width equals total when no value is negative, also with nodes left out", () => {
  forEachSeed((random) => {
    const tree = treeOf(randomStacks(random), 1 + random(8));
    assert.deepEqual([...tree.width], tree.total);
  });
});

test("values that cancel out still take room", () => {
  const tree = treeOf([
    { frames: ["a"], value: 5 },
    { frames: ["b"], value: -5 },
  ]);
  assert.deepEqual([...tree.width], [10, 5, 5]);
  assert.deepEqual([...tree.left], [0, 0, 5]);
});

test("a zoom path finds the same frame after more data has come", () => {
  forEachSeed((random) => {
    const stacks = randomStacks(random);
    const before = treeOf(stacks);
    const after = treeOf([...stacks, ...randomStacks(random)]);
    const node = random(before.parent.length);
    assert.deepEqual(framesTo(after, followPath(after, zoomPath(before, node))), framesTo(before, node));
  });
});

test("a zoom path to a frame that is gone stops at its nearest ancestor", () => {
  const before = treeOf([{ frames: ["a", "b", "c"], value: 1 }]);
  const after = treeOf([{ frames: ["a", "d", "c"], value: 1 }]);
  assert.deepEqual(framesTo(after, followPath(after, zoomPath(before, 3))), ["total", "a"]);
  assert.equal(followPath(after, "not a path"), ROOT);
});

test("zoom paths keep their spelling, because links hold them", () => {
  assert.equal(zoomPath(treeOf([{ frames: ["a"], value: 1 }]), 1), (0xe40c292c % 36 ** 5).toString(36));
});

test("the matched total counts each stack once, and never the root", () => {
  forEachSeed((random) => {
    const stacks = randomStacks(random, { signed: true });
    const tree = treeOf(stacks);
    const matches = tree.names.map((name) => ["total", "b", "c"].includes(name));
    const expected = sum(stacks.filter(({ frames }) => frames.includes("b") || frames.includes("c")));
    assert.equal(matchedTotal(tree, matches), expected);
  });
});

test("a very deep stack does not overflow the call stack", () => {
  const count = 100_000;
  const filled = (value: (node: number) => number) => Array.from({ length: count }, (_, node) => value(node));
  const self = filled((node) => Number(node === count - 1));
  const nodes = {
    parent: filled((node) => node - 1),
    name: filled(() => 0),
    self,
    total: filled(() => 1),
    inlined: filled(() => 0),
  };
  const tree = buildTree({ names: ["f"], nodes });
  assert.equal(followPath(tree, zoomPath(tree, count - 1)), count - 1);
});
