import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { poll } from "./poll";

test("an answer that comes after stopping is dropped, and its request is aborted", async () => {
  const seen: string[] = [];
  const record = (event: string) => void seen.push(event);
  let answer: (value: string) => void = record;
  const polling = poll({
    load: (signal) => {
      signal.addEventListener("abort", () => record("aborted"));
      return new Promise<string>((resolve) => (answer = resolve));
    },
    onValue: record,
    onError: record,
    nextDelay: () => 0,
  });
  polling.stop();
  answer("late");
  await setImmediate();
  assert.deepEqual(seen, ["aborted"]);
});

test("polling goes on after a failure, and refreshes during a load become one load after it", async () => {
  const seen: (number | string)[] = [];
  let loads = 0;
  const polling = poll({
    load: () => (++loads === 1 ? Promise.reject(new Error("down")) : Promise.resolve(loads)),
    onValue: (value) => seen.push(value),
    onError: (message) => seen.push(message),
    nextDelay: (value) => (value < 3 ? 0 : null),
  });
  polling.refresh();
  polling.refresh();
  assert.equal(loads, 1);
  while (seen.length < 3) await setImmediate();
  polling.stop();
  assert.deepEqual(seen, ["down", 2, 3]);
});
