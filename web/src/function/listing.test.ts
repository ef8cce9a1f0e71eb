import assert from "node:assert/strict";
import { test } from "node:test";
import { rowsOf } from "./listing";

test("a long function is cut to its heading and what has a cost, and no cost is ever left out", () => {
  const source = {
    path: "a.go",
    revision: null,
    mismatch: null,
    doubt: null,
    first_line: 10,
    lines: Array<string>(60).fill("x"),
  };
  const lines = [0, 40, 500].map((line) => ({ line, self: 1, total: 1, calls: [] }));
  const listed = { name: "f", file: "a.go", start_line: 10, self: 3, total: 3, lines, source };
  assert.deepEqual(
    rowsOf(listed, false).map(({ line }) => line),
    [0, 10, 37, 38, 39, 40, 41, 42, 43, 500],
  );
  assert.equal(rowsOf(listed, true).length, 62);
});
