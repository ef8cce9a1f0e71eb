import assert from "node:assert/strict";
import { test } from "node:test";
import { forEachSeed } from "../testing/random";
import { liveSpan, timeTicks, unbrokenRuns, valueTicks } from "./scales";

const pointsAt = (...times: number[]) => times.map((time) => ({ time, value: 1 }));

test("young data gets an axis of its own age, but at least 30 seconds", () => {
  const range = { from: 0, to: 900 };
  assert.deepEqual(liveSpan(range, pointsAt(880, 890)), { from: 870, to: 900 });
  assert.deepEqual(liveSpan(range, pointsAt(700)), { from: 700, to: 900 });
  assert.deepEqual(liveSpan(range, pointsAt(200)), range);
  assert.deepEqual(liveSpan(range, []), range);
});

test("a missing bucket breaks the line", () => {
  assert.deepEqual(unbrokenRuns(pointsAt(0, 10, 30, 50, 60), 10), [pointsAt(0, 10), pointsAt(30), pointsAt(50, 60)]);
});

test("a few value ticks enclose the data and zero", () => {
  forEachSeed((random) => {
    const scale = 10 ** (random(16) - 4);
    const [low, high] = [-random(2) * random(100) * scale, random(100) * scale];
    const ticks = valueTicks(low, high, 1024 ** random(3));
    assert.ok(ticks.length >= 2 && ticks.length <= 5 && ticks.includes(0));
    assert.ok(ticks[0] <= low * (1 - 1e-9) && ticks[ticks.length - 1] >= high * (1 - 1e-9));
  });
});

test("value ticks are round in the unit shown", () => {
  assert.deepEqual(valueTicks(0, 5000, 1024), [0, 2048, 4096, 6144]);
  assert.deepEqual(valueTicks(0, 0, 1), [0, 1]);
});

test("time ticks stay in the span and have room, from seconds to years", () => {
  forEachSeed((random) => {
    const from = 1_700_000_000 + random(1e8);
    const to = from + 20 + random(10 ** (1 + random(8)));
    const ticks = timeTicks({ from, to }, 10);
    assert.ok(ticks.length >= 2 && ticks.length <= 11);
    assert.ok(ticks.every(({ time }) => time >= from && time <= to));
  });
});
