import assert from "node:assert/strict";
import { test } from "node:test";
import { firstSides, versionsOf } from "./first-sides";

const from = (version: string, time: number) => ({ labels: { version }, points: [{ time, value: 1 }] });

test("versions are in the order of their deploys, and then of their numbers", () => {
  const series = [from("a1b2", 5000), from("v10", 0), from("v9", 10), from("", 0)];
  assert.deepEqual(versionsOf({ series, step: 10 }), ["v9", "v10", "a1b2"]);
});

test("the first comparison is with the version before, or else with the time before", () => {
  assert.deepEqual(firstSides('{a="b"}', ["1", "2", "3"], 900), {
    base: '{a="b", version="2"}',
    query: '{a="b", version="3"}',
  });
  assert.equal(firstSides('{version="2"}', ["1", "2", "3"], 900).base, '{version="1"}');
  assert.deepEqual(firstSides("{}", ["1"], 900), { offset: "15m" });
});
