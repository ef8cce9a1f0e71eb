import assert from "node:assert/strict";
import { test } from "node:test";
import { forEachSeed } from "../testing/random";
import { arrowsOf, MOST_LANES, type Arrow, type Branch } from "./arrows";

test("an inner loop gets the inner lane, and branches to one row share an arrow", () => {
  const branches: Branch[] = [
    [9, 0],
    [6, 2],
    [4, 2],
  ];
  assert.deepEqual(arrowsOf(branches, 10), [
    { sources: [6, 4], to: 2, top: 2, bottom: 6, isBack: true, lane: 0 },
    { sources: [9], to: 0, top: 0, bottom: 9, isBack: true, lane: 1 },
  ]);
});

test("every branch has an arrow, those of one lane never touch, and only a crowd leaves one without a lane", () => {
  forEachSeed((random) => {
    const branches = Array.from({ length: random(40) }, (): Branch => [random(60), random(60)]);
    const arrows = arrowsOf(branches, 60);
    const drawn = arrows.flatMap(({ sources, to }) => sources.map((from) => [from, to]));
    assert.deepEqual(drawn.sort(), branches.sort());
    for (const arrow of arrows) {
      const touches = (other: Arrow) => other !== arrow && other.top <= arrow.bottom && arrow.top <= other.bottom;
      const lanes = new Set(arrows.filter(touches).flatMap(({ lane }) => lane ?? []));
      assert.ok(arrow.lane === null ? lanes.size === MOST_LANES : !lanes.has(arrow.lane));
    }
  });
});
