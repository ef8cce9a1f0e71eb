import assert from "node:assert/strict";
import { test } from "node:test";
import { forEachSeed } from "../testing/random";
import { DEFAULT_VIEW, formatView, parseView, SORT_COLUMNS, type View } from "./view";

test("any view survives the URL", () => {
  forEachSeed((random) => {
    const letters = [...'a=&#?%+ ."\n/é火𝑓'];
    const text = () => Array.from({ length: 1 + random(6) }, () => letters[random(letters.length)]).join("");
    const view: View = {
      service: text(),
      type: text(),
      from: text(),
      to: text(),
      zoom: text(),
      search: text(),
      highlight: text(),
      filters: Array.from({ length: random(4) }, () => ({ name: text(), value: text() })),
      sort: SORT_COLUMNS[random(SORT_COLUMNS.length)],
      reverse: random(2) === 0,
    };
    assert.deepEqual(parseView(new URL(`http://localhost/?${formatView(view)}`).search), view);
  });
});

test("defaults are left out, and nonsense gives the defaults", () => {
  assert.equal(formatView(DEFAULT_VIEW), "");
  assert.deepEqual(parseView("?sort=colour&from=&reverse=maybe&%zz"), DEFAULT_VIEW);
});
