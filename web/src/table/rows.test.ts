import assert from "node:assert/strict";
import { test } from "node:test";
import { fitName, sortRows } from "./rows";

test("values descend and shown names ascend, unless reversed", () => {
  const c = { name: "a/c.f", self: 3, total: 3 };
  const b = { name: "B.f", self: 2, total: 9 };
  const a = { name: "z/a.f", self: 1, total: 5 };
  assert.deepEqual(sortRows([c, b, a], "total", false), [b, a, c]);
  assert.deepEqual(sortRows([c, b, a], "self", true), [a, b, c]);
  assert.deepEqual(sortRows([c, b, a], "name", false), [a, b, c]);
});

test("a method keeps as much of its class as fits", () => {
  const forms = ["web.RoutingMiddleware.Invoke", "RoutingMiddleware.Invoke", "Invoke"];
  const names = [28, 27, 18, 9, 3].map((room) => fitName(forms, (text) => text.length <= room));
  assert.deepEqual(names, [forms[0], forms[1], "…Middleware.Invoke", "Invoke", "Invoke"]);
});
