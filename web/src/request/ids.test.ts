import assert from "node:assert/strict";
import { test } from "node:test";
import { requestOf, requestQueries } from "./ids";

const TRACE = "0af7651916cd43dd8448eb211c80319c";

test("each spelling of a trace id gives the stored one", () => {
  for (const text of [TRACE, ` ${TRACE.toUpperCase()}`, `0x${TRACE.slice(1)}`, "0af76519-16cd-43dd-8448-eb211c80319c"])
    assert.deepEqual(requestQueries(text, "", ""), [`{trace_id="${TRACE}"}`]);
  for (const lowerHalf of ["8448eb211c80319c", "9532127138774266268"])
    assert.deepEqual(requestQueries(lowerHalf, "", ""), ['{trace_id=~".*8448eb211c80319c"}']);
  assert.deepEqual(requestQueries('Order "7"', "", ""), [String.raw`{trace_id="Order \"7\""}`]);
});

test("a span is tried before its trace, within what else the link selects", () => {
  assert.deepEqual(requestQueries(TRACE, "B7", '{service_name="shop", span_id="old"}'), [
    '{service_name="shop", root_span_id="00000000000000b7"}',
    '{service_name="shop", span_id="00000000000000b7"}',
    `{service_name="shop", trace_id="${TRACE}"}`,
  ]);
});

test("a selector is of a request only if it names one id", () => {
  assert.deepEqual(requestOf('{trace_id=~".*8448eb211c80319c"}'), { kind: "Trace", id: "8448eb211c80319c" });
  assert.deepEqual(requestOf('{trace_id="a", span_id="b"}'), { kind: "Span", id: "b" });
  for (const query of ["", '{trace_id=""}', '{trace_id!="a"}', '{span_id=~"a|b"}'])
    assert.equal(requestOf(query), null);
});
