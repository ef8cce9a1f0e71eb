import { seeded } from "../src/testing/random";

/** Every stack starts here, so a graph that has been drawn has this label. */
export const FIRST_FRAME = "main.main";

const DEEPEST = 48;

/**
 * Folded text whose tree has exactly this many nodes. Like a real one it has runs of single calls, a few hot paths,
 * and a long tail of small ones.
 */
export function foldedProfile(nodeCount: number, functionCount: number): string {
  const random = seeded(1);
  const nameOf = (id: number) => `example.com/shop/package${id % 200}.(*Type${id % 37}).method${id}`;
  const nodes = [{ stack: FIRST_FRAME, depth: 1, children: new Set<number>() }];
  for (let next = 0; nodes.length < nodeCount; next = (next + 1) % functionCount) {
    const parent = nodes[random(3) > 0 ? nodes.length - 1 : random(1 + random(nodes.length))];
    if (parent.depth === DEEPEST || parent.children.has(next)) continue;
    parent.children.add(next);
    nodes.push({ stack: `${parent.stack};${nameOf(next)}`, depth: parent.depth + 1, children: new Set() });
  }
  return nodes
    .filter(({ children }) => children.size === 0 || random(10) === 0)
    .map(({ stack }) => `${stack} ${Math.ceil(1000 / (1 + random(1000)))}\n`)
    .join("");
}
