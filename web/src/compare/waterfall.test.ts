import assert from "node:assert/strict";
import { test } from "node:test";
import { waterfall } from "./waterfall";

test("a waterfall fills its width, also where it dips below the base", () => {
  assert.deepEqual(waterfall([-1, 4, -2], 10), {
    steps: [
      { from: 0.25, to: 0 },
      { from: 0, to: 1 },
      { from: 1, to: 0.5 },
    ],
    whole: { from: 0.25, to: 0.5 },
  });
});

test("a trifle is drawn small, and no change at all in the middle", () => {
  assert.deepEqual(waterfall([1], 160).whole, { from: 0.4375, to: 0.5625 });
  assert.deepEqual(waterfall([0], 0).whole, { from: 0.5, to: 0.5 });
});
