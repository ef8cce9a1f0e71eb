import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { poll } from "./poll";

test("an answer that comes after stopping is dropped, and its request is aborted", async () => {
  const seen: string[] = [];
  const record = (event: string) => void seen.push(event);
  let answer: (value: string) => void = record;
  const stop = poll({
    load: (signal) => {
      signal.addEventListener("abort", () => record("aborted"));
      return new Promise<string>((resolve) => (answer = resolve));
    },
    onValue: record,
    onError: record,
    nextDelay: () => 0,
  });
  stop();
  answer("late");
  await setImmediate();
  assert.deepEqual(seen, ["aborted"]);
});

test("polling goes on after a failure, until no delay is given", async () => {
  const seen: (number | string)[] = [];
  let loads = 0;
  await new Promise<void>((done) =>
    poll({
      load: () => (++loads === 2 ? Promise.reject(new Error("down")) : Promise.resolve(loads)),
      onValue: (value) => seen.push(value),
      onError: (message) => seen.push(message),
      nextDelay: (value) => {
        if (value !== 3) return 0;
        done();
        return null;
      },
    }),
  );
  assert.deepEqual(seen, [1, "down", 3]);
});
