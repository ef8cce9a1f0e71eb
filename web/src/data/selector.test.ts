import assert from "node:assert/strict";
import { test } from "node:test";
import { formatSelector } from "./selector";

test("plain names stay bare", () => {
  assert.equal(formatSelector("shop", [{ name: "k8s.pod", value: "n1" }]), '{service_name="shop",k8s.pod="n1"}');
});

test("values and odd names cannot leave their quotes", () => {
  const selector = formatSelector('a",b="', [{ name: "1 x", value: "C:\\dir\n}" }]);
  assert.equal(selector, String.raw`{service_name="a\",b=\"","1 x"="C:\\dir\n}"}`);
});
