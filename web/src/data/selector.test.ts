import assert from "node:assert/strict";
import { test } from "node:test";
import { forEachSeed, randomText } from "../testing/random";
import { formatSelector, parseSelector, withLabel, type Matcher } from "./selector";

test("any selector survives being written and read", () => {
  forEachSeed((random) => {
    const matchers = Array.from({ length: random(4) }, (): Matcher => {
      const operator = (["=", "!=", "=~", "!~"] as const)[random(4)];
      return { name: randomText(random), operator, value: randomText(random) };
    });
    const selector = { origin: ["", "pin:before-fix"][random(2)], matchers };
    assert.deepEqual(parseSelector(formatSelector(selector)), selector);
  });
});

test("selectors are read as people type them", () => {
  assert.deepEqual(parseSelector(" { a = 'x\\ty' , b=~`\\n`,c!~\"n\\d\", } ")?.matchers, [
    { name: "a", operator: "=", value: "x\ty" },
    { name: "b", operator: "=~", value: "\\n" },
    { name: "c", operator: "!~", value: "n\\d" },
  ]);
  for (const text of ["shop", "{a}", "{a=b}", '{a="b" c="d"}', '{a="b"']) assert.equal(parseSelector(text), null, text);
});

test("choosing a value replaces the label's other conditions", () => {
  assert.equal(withLabel('pin:x{node=~"n.*",zone="a"}', "node", "n1"), 'pin:x{zone="a", node="n1"}');
  assert.equal(withLabel('{node="n1"}', "node", null), "");
});
