import assert from "node:assert/strict";
import { test } from "node:test";
import { sortRows } from "./rows";

test("values descend and shown names ascend, unless reversed", () => {
  const c = { name: "a/c.f", self: 3, total: 3 };
  const b = { name: "B.f", self: 2, total: 9 };
  const a = { name: "z/a.f", self: 1, total: 5 };
  assert.deepEqual(sortRows([c, b, a], "total", false), [b, a, c]);
  assert.deepEqual(sortRows([c, b, a], "self", true), [a, b, c]);
  assert.deepEqual(sortRows([c, b, a], "name", false), [a, b, c]);
});
