import assert from "node:assert/strict";
import { test } from "node:test";
import { randomCode } from "../testing/code";
import { forEachSeed, seeded } from "../testing/random";
import { arrangeFlow, linesOf, MOST_BLOCKS, type Rectangle } from "./flow";

const overlap = (a: Rectangle, b: Rectangle) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test("blocks keep apart, lie in the frames of their loops, and only a loop leads upwards", () => {
  forEachSeed((random) => {
    const code = randomCode(random, 1 + random(7));
    const { boxes, frames, arrows } = arrangeFlow(code);
    assert.equal(arrows.length, code.edges.length);
    for (const box of boxes) {
      assert.ok(boxes.every((other) => other === box || !overlap(box, other)));
      const frame = frames.find(({ loop }) => loop === code.blocks[box.block].loop);
      assert.ok(!frame || overlap(box, frame));
    }
    for (const { edge, path } of arrows) {
      assert.equal(boxes[edge.to!].y <= boxes[edge.from].y, edge.back);
      assert.doesNotMatch(path, /NaN|undefined/);
    }
  });
});

test("a large function keeps its hottest block, and marks where it is cut", () => {
  const code = randomCode(seeded(1), 2000);
  const { boxes, blockCount } = arrangeFlow(code);
  const shareOf = (block: number) => code.blocks[block].share;
  assert.deepEqual([boxes.length, blockCount], [MOST_BLOCKS, 2000]);
  assert.equal(
    Math.max(...boxes.map(({ block }) => shareOf(block))),
    Math.max(...code.blocks.map(({ share }) => share)),
  );
  assert.ok(boxes.some(({ isCut }) => isCut));
});

test("a long block shows its hottest and its last instructions, and counts the rest", () => {
  const code = randomCode(seeded(1), 10);
  code.instructions.forEach((instruction, index) => (instruction.share = [4, 5, 6, 20].includes(index) ? 0.25 : 0));
  const lines = linesOf(code, { ...code.blocks[0], length: 30 });
  assert.deepEqual(
    lines.map(({ instruction, text }) => instruction ?? text),
    ["⋮ 4 more", 4, 5, 6, "⋮ 13 more", 20, "⋮ 8 more", 29],
  );
});
