import assert from "node:assert/strict";
import { test } from "node:test";
import { randomStacks, treeOf } from "../testing/graphs";
import { forEachSeed } from "../testing/random";
import { layOutSlice } from "./layout";
import { buildTree, childrenOf, ROOT } from "./tree";
import { formatZoom, panned, parseZoom, scaled, sliceAt } from "./zoom";

test("any slice survives the URL to within a pixel, and its boxes stay in sight", () => {
  forEachSeed((random) => {
    const tree = treeOf(randomStacks(random));
    const slice = sliceAt(random(1000) / 1000, 10 ** -random(5) / (1 + random(9)));
    const back = parseZoom(tree, formatZoom(tree, slice)).slice;
    const error = Math.max(Math.abs(back.from - slice.from), Math.abs(back.to - slice.to));
    assert.ok(error <= (slice.to - slice.from) / 900);
    for (const { x, width } of layOutSlice(tree, slice, 500).flat()) assert.ok(x >= 0 && x + width <= 500.001);
  });
});

test("zooming out and panning stop at the edges", () => {
  assert.deepEqual(scaled({ from: 0.5, to: 1 }, 4), { from: 0, to: 1 });
  assert.deepEqual(scaled({ from: 0, to: 1 }, 0.5, 1), { from: 0.5, to: 1 });
  assert.deepEqual(panned({ from: 0.5, to: 0.75 }, 9), { from: 0.75, to: 1 });
  assert.deepEqual(parseZoom(treeOf([{ frames: ["a"], value: 1 }]), "_0.9_nonsense").slice, { from: 0, to: 1 });
});

test("widest first keeps children inside their parent, in falling order", () => {
  forEachSeed((random) => {
    const byName = treeOf(randomStacks(random, { signed: true }));
    const tree = buildTree({ names: byName.names, nodes: byName }, true);
    for (let node = ROOT; node < tree.parent.length; node++) {
      let [edge, last] = [tree.left[node], Infinity];
      for (const child of childrenOf(tree, node).filter((at) => tree.width[at] > 0)) {
        assert.ok(tree.left[child] === edge && tree.width[child] <= last);
        [edge, last] = [edge + tree.width[child], tree.width[child]];
      }
    }
  });
});
