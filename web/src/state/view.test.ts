import assert from "node:assert/strict";
import { test } from "node:test";
import { formatSelector } from "../data/selector";
import { forEachSeed, randomText } from "../testing/random";
import { CHOICES, DEFAULT_VIEW, formatView, parseView, type View } from "./view";

test("any view survives the URL", () => {
  forEachSeed((random) => {
    const text = () => randomText(random);
    const any = (like: unknown) =>
      Array.isArray(like) ? Array.from({ length: random(3) }, text) : typeof like === "boolean" ? !random(2) : text();
    const matchers = Array.from({ length: random(4) }, () => ({ name: text(), operator: "=" as const, value: text() }));
    const view = {
      ...Object.fromEntries(Object.entries(DEFAULT_VIEW).map(([key, like]) => [key, any(like)])),
      ...Object.fromEntries(Object.entries(CHOICES).map(([key, choices]) => [key, choices[random(choices.length)]])),
      query: random(2) ? text() : formatSelector({ origin: ["", "pin:a"][random(2)], matchers }),
    } as View;
    assert.deepEqual(parseView(new URL(`http://localhost/?${formatView(view)}`).search), view);
  });
});

test("defaults are left out, and nonsense gives the defaults", () => {
  assert.equal(formatView(DEFAULT_VIEW), "");
  assert.deepEqual(parseView("?sort=colour&from=&reverse=maybe&%zz"), DEFAULT_VIEW);
});

test("a plain selection has a short link, and a pin needs no time", () => {
  const view = parseView("?service=shop&where.node=n1");
  assert.deepEqual([view.page, view.query], ["explore", '{service_name="shop", node="n1"}']);
  assert.equal(formatView(view), "service=shop&where.node=n1");
  assert.equal(parseView("?query=pin:before").from, "");
});
