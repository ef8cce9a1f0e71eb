import assert from "node:assert/strict";
import { test } from "node:test";
import { forEachSeed, randomText } from "../testing/random";
import { tokensOf } from "./tokens";

test("colouring never changes the text", () => {
  assert.deepEqual(
    tokensOf('if "for" // x').flatMap(({ kind }) => kind || []),
    ["keyword", "string", "comment"],
  );
  forEachSeed((random) => {
    const line = [randomText(random), "for", randomText(random), randomText(random)].join(" ");
    assert.equal(
      tokensOf(line)
        .map(({ text }) => text)
        .join(""),
      line,
    );
  });
});
