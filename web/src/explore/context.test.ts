import assert from "node:assert/strict";
import { test } from "node:test";
import { defaultType } from "./context";

function defaultOf(...ids: string[]): string {
  return defaultType(ids.map((id) => ({ id, type: id.split(":")[1], unit: "", kind: "counter" })));
}

test("the default type is CPU, else memory, else the first", () => {
  assert.equal(defaultOf("memory:alloc_space", "process_cpu:samples", "process_cpu:cpu"), "process_cpu:cpu");
  assert.equal(defaultOf("block:delay", "memory:alloc_space"), "memory:alloc_space");
  assert.equal(defaultOf("block:delay", "mutex:delay"), "block:delay");
  assert.equal(defaultOf(), "");
});
