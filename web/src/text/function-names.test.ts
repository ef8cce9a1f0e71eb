import assert from "node:assert/strict";
import { test } from "node:test";
import { displayName, searchFor, shorterForms, shortName, withoutArguments } from "./function-names";

test("a short name has no folders and no Java package", () => {
  assert.equal(shortName("example.com/shop/cart.(*Cart).Add"), "cart.(*Cart).Add");
  assert.equal(shortName("java.util.regex.Pattern$Curly.match"), "Pattern$Curly.match");
  assert.equal(shortName("java/util/regex/Pattern$Curly.match"), "Pattern$Curly.match");
  for (const name of ["slices.Sort[a.com/a.T]", "main (app/run.py:3)", "main.Server.Run", "main.run.Walk.func1"]) {
    assert.equal(shortName(name), name);
  }
});

test("the shortest form of a name is the function's own, in any language", () => {
  const cases = [
    ["net/http.(*Server).Serve.func1.2", "Serve.func1.2"],
    ["kafka.server.KafkaApis.handle", "handle"],
    ["java.util.HashMap.<init>", "HashMap.<init>"],
    ["System.Threading.Tasks.Task.Execute", "Execute"],
    ["void ns::Table<a::B, c::D>::operator<<(std::string)", "operator<<(…)"],
    ["mod.rs:66 - tokio::runtime::enter::{{closure}}", "enter::{{closure}}"],
    ["engine.rb:-1 - block in call", "block in call"],
    ["core::ptr::drop::h0123456789abcdef", "drop::h0123456789abcdef"],
  ];
  for (const [name, own] of cases) assert.equal(shorterForms(name).at(-1), own);
  for (const name of ["run (a.b.py:3)", "libc.so.6", "[kernel.kallsyms]", "each - /lib/v2.x/set.rb:3", "wait..."]) {
    assert.equal(shorterForms(name).at(-1), name);
  }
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
