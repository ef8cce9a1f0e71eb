import assert from "node:assert/strict";
import { test } from "node:test";
import { randomCode } from "../testing/code";
import { forEachSeed } from "../testing/random";
import { branchTarget, sheetOf, stopAt } from "./sheet";

test("lines of source move the rows, and the branches, loops and heat move with them", () => {
  forEachSeed((random) => {
    const code = randomCode(random, 1 + random(30));
    const noted = [...code.instructions.keys()].filter(() => random(3) === 0);
    const sheet = sheetOf(code, "share", new Map(noted.map((index) => [index, { place: `${index}`, text: null }])));
    const [{ instructionAt, rowOf }] = sheet.sides;

    assert.deepEqual(
      [...sheet.notes].map(([row, { place }]) => [instructionAt[row], instructionAt[row + 1], place]),
      noted.map((index) => [-1, index, `${index}`]),
    );
    code.instructions.forEach(({ target }, index) => {
      assert.equal(instructionAt[branchTarget(sheet, rowOf[index]) ?? -1], target);
    });
    for (const stop of sheet.stops) assert.equal(stopAt(sheet, rowOf[code.loops[stop.loops[0]!].first]), stop);
    const shares = code.instructions.map(({ share }) => share);
    if (sheet.peak > 0) assert.equal(shares[instructionAt[sheet.opening]], Math.max(...shares));
  });
});
