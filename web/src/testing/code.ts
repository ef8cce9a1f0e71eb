import type { Code, Edge } from "../instructions/code";
import type { Random } from "./random";

const BLOCK_LENGTH = 3;

/** A chain of blocks, with branches forwards and with loops inside one another. */
export function randomCode(random: Random, blockCount: number): Code {
  const weights = Array.from({ length: blockCount * BLOCK_LENGTH }, () => (random(3) === 0 ? random(100) : 0));
  const total = weights.reduce((sum, weight) => sum + weight, 1);
  const costOf = (first: number, length: number) => {
    const count = weights.slice(first, first + length).reduce((sum, weight) => sum + weight, 0);
    return { count, share: count / total };
  };
  const code: Code = {
    ...costOf(0, weights.length),
    name: "f",
    unit: "count",
    architecture: "x86-64",
    instructions: weights.map((_, index) => ({
      ...costOf(index, 1),
      address: (4 * index).toString(16),
      text: "op",
      block: Math.floor(index / BLOCK_LENGTH),
    })),
    blocks: [],
    edges: [],
    loops: [],
  };
  function branch(from: number, to: number, kind: Edge["kind"]) {
    code.edges.push({ from, to, kind, back: to <= from });
    if (kind !== "next") code.instructions[(from + 1) * BLOCK_LENGTH - 1].target = to * BLOCK_LENGTH;
  }

  const open: number[] = [];
  for (let block = 0; block < blockCount; block++) {
    const first = block * BLOCK_LENGTH;
    const cost = costOf(first, BLOCK_LENGTH);
    if (random(4) === 0) {
      const place = { header: block, parent: open.at(-1) ?? null, depth: open.length + 1, first, last: first };
      open.push(code.loops.push({ ...cost, ...place, self: cost }) - 1);
    }
    code.blocks.push({ ...cost, first, length: BLOCK_LENGTH, loop: open.at(-1) ?? null, padding: false });
    for (const loop of open) code.loops[loop].last = first + BLOCK_LENGTH - 1;
    if (block + 1 < blockCount) branch(block, block + 1, "next");
    if (open.length > 0 && random(3) === 0) branch(block, code.loops[open.pop()!].header, "taken");
    else if (block + 1 < blockCount && random(2) === 0)
      branch(block, Math.min(blockCount - 1, block + 1 + random(6)), "taken");
  }
  return code;
}
