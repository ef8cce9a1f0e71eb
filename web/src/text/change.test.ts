import assert from "node:assert/strict";
import { test } from "node:test";
import { formatRelative, formatSigned, targetOf } from "./change";

test("a change is put in the terms of its scale", () => {
  const cpu = { type: "cpu", unit: "nanoseconds", kind: "counter" } as const;
  assert.equal(formatSigned(-5e9, { ...cpu, scale: "rate", exposure: 20 }), "−0.25 cores");
  assert.equal(formatSigned(5e9, { ...cpu, scale: "share", exposure: 20e9 }), "+25.0%");
  assert.equal(formatSigned(5e9, { ...cpu, scale: "work", exposure: 1000 }), "+5 ms/op");
  assert.equal(formatSigned(5e9, { ...cpu, scale: "raw", exposure: 2 }), "+2.5 s");
});

test("what rounding leaves of a vanished path is nothing", () => {
  assert.equal(formatRelative(0.3, targetOf(0.1 + 0.2, 0.3)), "gone");
  assert.equal(formatRelative(0, 4), "new");
  assert.equal(formatRelative(200, 190), "−5.0%");
});
