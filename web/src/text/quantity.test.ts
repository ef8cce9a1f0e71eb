import assert from "node:assert/strict";
import { test } from "node:test";
import type { Summary } from "../data/answers";
import { formatLevel, formatRate, formatShare, formatValue } from "./quantity";

const CPU: Summary = {
  type: "cpu",
  unit: "nanoseconds",
  kind: "counter",
  total: 40e9,
  rate: 2e9,
  profiles: 2,
  processes: 2,
  from: 0,
  to: 20,
  warnings: [],
};

test("values get the unit that suits their size", () => {
  const cases: [number, string, string][] = [
    [0, "bytes", "0"],
    [1023, "bytes", "1023 B"],
    [-1536, "bytes", "-1.5 KiB"],
    [999_900_000, "nanoseconds", "1 s"],
    [90e9, "nanoseconds", "1.5 min"],
    [0.25, "count", "0.25"],
    [12_345, "cycles", "12.3k cycles"],
  ];
  for (const [value, unit, expected] of cases) assert.equal(formatValue(value, unit), expected);
});

test("only CPU time is shown as cores", () => {
  assert.equal(formatLevel(1e9, CPU), "1 core");
  assert.equal(formatLevel(5e8, { ...CPU, type: "delay" }), "500 ms/s");
  assert.equal(formatLevel(2048, { type: "alloc_space", unit: "bytes", kind: "counter" }), "2 KiB/s");
  assert.equal(formatLevel(2048, { type: "inuse_space", unit: "bytes", kind: "gauge" }), "2 KiB");
});

test("a part's rate is its share of the whole rate", () => {
  assert.equal(formatRate(10e9, CPU), "0.5 cores");
  assert.equal(formatRate(10e9, { ...CPU, rate: null }), "");
  assert.equal(formatRate(10e9, { ...CPU, total: 0 }), "");
});

test("shares stay readable at the extremes", () => {
  assert.deepEqual(
    [1e4, 1234, 1, 0, -500].map((value) => formatShare(value, 1e4)),
    ["100%", "12.3%", "<0.1%", "0.0%", "-5.0%"],
  );
  assert.equal(formatShare(5, 0), "–");
});

test("a file's own units of time and size are scaled too", () => {
  assert.equal(formatValue(1500, "microseconds"), "1.5 ms");
  assert.equal(formatValue(0.25, "seconds"), "250 ms");
  assert.equal(formatValue(2048, "byte"), "2 KiB");
});
