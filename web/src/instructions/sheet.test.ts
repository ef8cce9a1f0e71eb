import assert from "node:assert/strict";
import { test } from "node:test";
import { randomCode } from "../testing/code";
import { forEachSeed } from "../testing/random";
import { branchTarget, foundRows, sheetOf, stopAt } from "./sheet";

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

test("a search finds text in any case and spacing, a whole address, and source", () => {
  const code = randomCode(() => 1, 1);
  Object.assign(code.instructions[0], { address: "ffffffffffffff01", text: "mov    (%rax),%rbx" });
  Object.assign(code.instructions[1], { address: "0", text: "ret" });
  const sheet = sheetOf(code, "share", new Map([[2, { place: "sum.cc:7", text: "return a[i];" }]]));
  const found = (text: string) => foundRows(sheet, text);
  assert.deepEqual(found("MOV (%rax)"), [0]);
  assert.deepEqual(found("0xFFFFFFFFFFFFFF01"), [0]);
  assert.deepEqual(found("ffffffffffffff00"), []);
  assert.deepEqual(found("0x0000"), [1]);
  assert.deepEqual(found("ret"), [1, 2]);
  assert.deepEqual([found("a[i"), found(".cc:7"), found(" ")], [[2], [2], []]);
});
