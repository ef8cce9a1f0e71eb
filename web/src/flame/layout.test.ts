import assert from "node:assert/strict";
import { test } from "node:test";
import { randomStacks, treeOf } from "../testing/graphs";
import { forEachSeed, type Random } from "../testing/random";
import { layOut, nodeAt, ROW_HEIGHT } from "./layout";
import { lineage, ROOT } from "./tree";

const WIDTH = 900;
const EPSILON = 1e-6;

function randomLayout(random: Random) {
  const tree = treeOf(randomStacks(random, { signed: true }), 1 + random(8));
  const focus = random(2) ? ROOT : random(tree.parent.length);
  return { tree, focus, rows: layOut(tree, focus, WIDTH) };
}

test("boxes lie inside their parent and never overlap, even with negative values", () => {
  forEachSeed((random) => {
    const { tree, rows } = randomLayout(random);
    for (let depth = 1; depth < rows.length; depth++) {
      let edge = 0;
      for (const { node, x, width } of rows[depth]) {
        const parent = rows[depth - 1].find((box) => box.node === tree.parent[node]);
        assert.ok(parent && width > 0);
        assert.ok(x >= Math.max(edge, parent.x) - EPSILON);
        edge = x + width;
        assert.ok(edge <= parent.x + parent.width + EPSILON);
      }
    }
  });
});

test("the focus and its ancestors fill the width, and each descendant gets its share", () => {
  forEachSeed((random) => {
    const { tree, focus, rows } = randomLayout(random);
    const widths = new Map(rows.flat().map(({ node, width }) => [node, width]));
    for (let node = ROOT; node < tree.parent.length; node++) {
      const share = lineage(tree, node).includes(focus) ? tree.width[node] / tree.width[focus] : 0;
      const expected = lineage(tree, focus).includes(node) ? WIDTH : share * WIDTH;
      if (expected >= 0.5) assert.ok(Math.abs(widths.get(node)! - expected) < EPSILON);
      else assert.ok(!widths.has(node));
    }
  });
});

test("the middle of a box hits its node, and outside the graph hits nothing", () => {
  forEachSeed((random) => {
    const { tree, rows } = randomLayout(random);
    for (const { node, x, width } of rows.flat()) {
      assert.equal(nodeAt(rows, x + width / 2, (tree.depth[node] + 0.5) * ROW_HEIGHT), node);
    }
    assert.equal(nodeAt(rows, 1, -1), null);
    assert.equal(nodeAt(rows, 1, rows.length * ROW_HEIGHT), null);
  });
});

test("a graph of zeros is its root alone", () => {
  const tree = treeOf([{ frames: ["a"], value: 0 }]);
  assert.deepEqual(layOut(tree, ROOT, WIDTH), [[{ node: ROOT, x: 0, width: WIDTH }]]);
});
