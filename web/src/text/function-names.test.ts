import assert from "node:assert/strict";
import { test } from "node:test";
import { displayName, searchFor, splitName, withoutArguments } from "./function-names";

test("names split into package and function", () => {
  const cases = [
    ["example.com/shop/cart.(*Cart).Add", "example.com/shop/cart", "cart.(*Cart).Add", "(*Cart).Add"],
    ["slices.Sort[example.com/a.T]", "slices", "slices.Sort[example.com/a.T]", "Sort[example.com/a.T]"],
    ["std::vector<int>::push_back", "std", "std::vector<int>::push_back", "vector<int>::push_back"],
    ["main (app/run.py:3)", "", "main (app/run.py:3)", "main (app/run.py:3)"],
  ];
  for (const [name, packagePath, short, bare] of cases) assert.deepEqual(splitName(name), { packagePath, short, bare });
});

test("arguments go, and brackets that are part of a name stay", () => {
  const cases = [
    ["map<pair<int, int>, long>::operator[](int const&)", "map<…>::operator[](…)"],
    ["operator<<(ostream&, Row const&)", "operator<<(…)"],
    ["<Vec<String> as Drop>::drop", "<Vec<…> as Drop>::drop"],
    ["slices.Sort[example.com/a.T]", "slices.Sort[…]"],
  ];
  for (const [name, short] of cases) assert.equal(withoutArguments(name), short);
  for (const name of ["main.(*Server).Run", "main (app/run.py:3)", "read_[k]", "f<long, g(int, int)", "<module>"]) {
    assert.equal(withoutArguments(name), name);
  }
});

test("only a long name is shortened in a table", () => {
  assert.equal(displayName("sort<long>(long*)"), "sort<long>(long*)");
  assert.equal(displayName(`Table<${"long, ".repeat(20)}int>::find()`), "Table<…>::find()");
});

test("a search is plain text in any case", () => {
  assert.ok(searchFor("(*CONN")("net/http.(*conn).serve"));
  assert.ok(!searchFor("n.t")("net/http.(*conn).serve"));
});
