import assert from "node:assert/strict";
import { test } from "node:test";
import type { History, Leak, LeakingProcess, Search, Step } from "./answers";
import { comparisonOfStep, extentOf, findingNames, livesOf, processNames } from "./evidence";
import { formatLength, formatMoment, leakSentence, obstacles, stepSentence, subjectOf } from "./words";

const TIME = 1_700_000_000;
const STEP = { type: "cpu", unit: "nanoseconds", kind: "counter", time: TIME, delta: 25e7, percent: 10 } as Step;

test("a step reads as a sentence", () => {
  const deploy = { label: "version", from: "v1", to: "v2", start: TIME, end: TIME };
  const moment = formatMoment(TIME);
  assert.equal(
    stepSentence({ ...STEP, deploy }).join(" "),
    `takes 0.25 cores more (+10%) since the deploy of v2 on ${moment}.`,
  );
  assert.equal(
    stepSentence({ ...STEP, type: "alloc_space", unit: "bytes", delta: -2048, percent: -50 }).join(" "),
    `allocates 2 KiB/s less (−50%) since ${moment}.`,
  );
  assert.equal(
    stepSentence({ ...STEP, type: "wall", percent: null }).join(" "),
    `takes 250 ms/s more wall-clock time (new) since ${moment}.`,
  );
});

test("a step of the whole service names no function, and is not compared by shares", () => {
  const side = { query: "{}", from: TIME, to: TIME + 60 };
  const step = { ...STEP, function: "main.serve", evidence: { base: side, target: side } };
  assert.deepEqual([subjectOf(step), comparisonOfStep(step).scale], ["main.serve", "share"]);
  const whole = { ...step, whole_service: true };
  assert.deepEqual([subjectOf(whole), comparisonOfStep(whole).scale], ["All the code", ""]);
});

test("findings of one function have names of their own", () => {
  assert.deepEqual(findingNames(["f", "g", "f"].map((name) => ({ function: name }))), ["f", "g", "f #2"]);
});

test("a leak blames a deploy only if an earlier version did not leak", () => {
  const leak = { type: "goroutine", unit: "count", growth_per_hour: 120, from: TIME, to: TIME, active: true } as Leak;
  const said = (more: Partial<Leak>) => leakSentence({ ...leak, first_version: "v2", ...more }).join(" ");
  assert.equal(said({}), `leaks 120 goroutines an hour per process since ${formatMoment(TIME)}.`);
  assert.match(said({ new_in_version: true }), /since the deploy of v2 on/);
  assert.match(said({ active: false, fixed_version: "v3" }), /^leaked .* until the deploy of v3\.$/);
});

test("too little history never rounds up to enough", () => {
  assert.deepEqual([45, 299, 21599, 21600, 14 * 86400].map(formatLength), [
    "45 seconds",
    "4 minutes",
    "5.9 hours",
    "6 hours",
    "14 days",
  ]);
});

test("obstacles name the services, and pass over those without such profiles", () => {
  const search = (history: Partial<History>, error: string | null = null): Search => {
    return { time: TIME, error, history: { enough: false, have: 0, need: 21600, message: "", ...history } };
  };
  const counts = { open: 0, dismissed: 0 };
  assert.deepEqual(
    obstacles([
      { name: "new", ...counts, changes: null, leaks: null },
      { name: "young", ...counts, changes: search({ have: 7200 }), leaks: search({}) },
      { name: "old", ...counts, changes: search({ enough: true }), leaks: search({ enough: true }, "no memory") },
    ]),
    [
      "The first search of new is to come.",
      "A search for changes needs 6 hours of history: young has 2 hours.",
      "The last search for leaks in old failed: no memory.",
    ],
  );
});

test("a process is named by what sets it apart, and its line breaks at a restart", () => {
  const points = [0, 10, 20, 30, 40].map((time) => ({ time, value: time }));
  const process = (pod: string): LeakingProcess => {
    const labels = { service_name: "shop", zone: "a", pod };
    return { labels, points, restarts: [30], from: 0, to: 40, growth_per_hour: 1, held: 1 };
  };
  assert.deepEqual(processNames([process("x"), process("y")]), ["pod=x", "pod=y"]);
  assert.deepEqual(processNames([process("x")]), ["zone=a pod=x"]);
  assert.deepEqual(livesOf(process("x")), [points.slice(0, 3), points.slice(3)]);
  assert.deepEqual(extentOf(livesOf(process("x"))), { from: 0, to: 50, step: 10 });
});
