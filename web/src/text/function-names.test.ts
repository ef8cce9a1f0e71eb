import assert from "node:assert/strict";
import { test } from "node:test";
import { searchFor, splitName } from "./function-names";

test("names split into package and function", () => {
  const cases = [
    ["example.com/shop/cart.(*Cart).Add", "example.com/shop/cart", "cart.(*Cart).Add", "(*Cart).Add"],
    ["slices.Sort[example.com/a.T]", "slices", "slices.Sort[example.com/a.T]", "Sort[example.com/a.T]"],
    ["std::vector<int>::push_back", "std", "std::vector<int>::push_back", "vector<int>::push_back"],
    ["main (app/run.py:3)", "", "main (app/run.py:3)", "main (app/run.py:3)"],
  ];
  for (const [name, packagePath, short, bare] of cases) assert.deepEqual(splitName(name), { packagePath, short, bare });
});

test("a search is plain text in any case", () => {
  assert.ok(searchFor("(*CONN")("net/http.(*conn).serve"));
  assert.ok(!searchFor("n.t")("net/http.(*conn).serve"));
});
