import assert from "node:assert/strict";
import { test } from "node:test";
import { gapAt } from "./completion";

// The caret is written as ^.
function complete(marked: string, choice: string): string | undefined {
  const filled = gapAt(marked.replace("^", ""), marked.indexOf("^"))?.fill(choice);
  return filled && `${filled.text.slice(0, filled.caret)}^${filled.text.slice(filled.caret)}`;
}

test("a name is followed by the start of its value", () => {
  assert.equal(complete("^", "node"), '{node="^}');
  assert.equal(complete('{a="1", no^', "node"), '{a="1", node="^}');
  assert.equal(complete('{zo^x!="1"}', "zone name"), '{"zone name"^!="1"}');
});

test("a value is quoted, and replaces the one that was there", () => {
  assert.equal(complete('{node="^}', 'n"1'), '{node="n\\"1"^}');
  assert.equal(complete('{node="n^1", a="b"}', "n2"), '{node="n2"^, a="b"}');
  assert.equal(complete('{node=^, a="b"}', "n2"), '{node="n2"^, a="b"}');
  assert.equal(complete('{node=~"n1|^"}', "a.b"), '{node=~"n1|a\\\\.b"^}');
});

test("a gap knows what stands before it, and there is none after a whole condition", () => {
  const text = 'pin:x{a="1", b="t';
  assert.deepEqual(
    { ...gapAt(text, text.length), fill: null },
    {
      label: "b",
      typed: "t",
      before: { origin: "pin:x", matchers: [{ name: "a", operator: "=", value: "1" }] },
      fill: null,
    },
  );
  assert.equal(complete('{a="1"^}', "x"), undefined);
  assert.equal(complete('{a="1"}^', "x"), undefined);
});
