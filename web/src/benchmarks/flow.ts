// Where the blocks of a function go in its control-flow graph.
import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import { curveThrough } from "../browser/curve";
import type { Block, Code, Edge } from "../instructions/code";

// The time of a layout grows much faster than the graph, and nobody can read a larger one.
export const MOST_BLOCKS = 80;
const MOST_EDGES = 160;
const DEEPEST_FRAMED = 4;
const MOST_LINES = 7;
const MOST_LETTERS = 38;

// In CSS pixels, at full size.
export const LINE_HEIGHT = 15;
export const TITLE_HEIGHT = 22;
const LETTER_WIDTH = 6.7;
const NARROWEST = 150;
const SELF_EDGE_ROOM = 22;

/** `x` and `y` are its top left corner. */
export interface Rectangle extends Point {
  width: number;
  height: number;
}

/** `instruction` is null for a line that stands for several. */
export interface Line {
  instruction: number | null;
  text: string;
}

export interface Flow {
  width: number;
  height: number;
  /** `isCut` says that it has edges which are not drawn. */
  boxes: (Rectangle & { block: number; lines: Line[]; isCut: boolean })[];
  frames: (Rectangle & { loop: number })[];
  arrows: { edge: Edge; path: string }[];
  /** Without padding. */
  blockCount: number;
}

type Layers = Graph<GraphLabel, NodeLabel, EdgeLabel>;
type InnerEdge = Edge & { to: number };

/** All blocks but padding or, if they are too many, the hottest and those around them. In address order. */
function chosenBlocks({ blocks, edges }: Pick<Code, "blocks" | "edges">): number[] {
  const real = [...blocks.keys()].filter((index) => !blocks[index].padding);
  if (real.length <= MOST_BLOCKS) return real;
  const neighbours = blocks.map((): number[] => []);
  for (const { from, to } of edges) {
    if (to === null) continue;
    neighbours[from].push(to);
    neighbours[to].push(from);
  }
  const hottest = real.filter((index) => blocks[index].share > 0).sort((a, b) => blocks[b].share - blocks[a].share);
  const chosen = new Set(hottest.length > 0 ? hottest.slice(0, MOST_BLOCKS / 2) : [real[0]]);
  // The loop also visits what it adds, so the choice grows outwards.
  for (const block of chosen) {
    for (const next of neighbours[block]) if (chosen.size < MOST_BLOCKS && !blocks[next].padding) chosen.add(next);
  }
  return [...chosen].sort((a, b) => a - b);
}

function heatOf({ blocks }: Code, { from, to }: InnerEdge): number {
  return Math.min(blocks[from].share, blocks[to].share);
}

/** The edges to draw between the chosen blocks, direct and hot ones first, and the blocks that have others. */
function chosenEdges(code: Code, chosen: number[]): { drawn: InnerEdge[]; cut: Set<number> } {
  const isChosen = new Set(chosen);
  const inner = code.edges.filter((edge): edge is InnerEdge => edge.to !== null && !code.blocks[edge.from].padding);
  const drawn = inner
    .filter(({ from, to }) => isChosen.has(from) && isChosen.has(to))
    .sort((a, b) => Number(a.kind === "indirect") - Number(b.kind === "indirect") || heatOf(code, b) - heatOf(code, a))
    .slice(0, MOST_EDGES);
  const isDrawn = new Set(drawn);
  const cut = new Set(inner.filter((edge) => !isDrawn.has(edge)).flatMap(({ from, to }) => [from, to]));
  return { drawn, cut };
}

/** A long block keeps its hottest instructions and its last. */
export function linesOf({ instructions }: Pick<Code, "instructions">, { first, length }: Block): Line[] {
  const all = Array.from({ length }, (_, offset) => first + offset);
  const hottest = all.slice(0, -1).sort((a, b) => instructions[b].share - instructions[a].share);
  const kept =
    length <= MOST_LINES + 1 ? all : [...hottest.slice(0, MOST_LINES - 3).sort((a, b) => a - b), all.at(-1)!];
  const lineOf = (instruction: number): Line => {
    const letters = [...instructions[instruction].text.slice(0, 2 * MOST_LETTERS + 2)];
    const text = letters.length > MOST_LETTERS ? `${letters.slice(0, MOST_LETTERS - 1).join("")}…` : letters.join("");
    return { instruction, text };
  };
  return kept.flatMap((instruction, index) => {
    const skipped = instruction - (kept[index - 1] ?? first - 1) - 1;
    if (skipped === 0) return [lineOf(instruction)];
    const gap = skipped === 1 ? lineOf(instruction - 1) : { instruction: null, text: `⋮ ${skipped} more` };
    return [gap, lineOf(instruction)];
  });
}

/** The entry goes on top, and only the edges that close a loop point upwards. */
export function arrangeFlow(code: Code): Flow {
  const chosen = chosenBlocks(code);
  const { drawn, cut } = chosenEdges(code, chosen);
  const looping = new Set(drawn.filter(({ from, to }) => from === to).map(({ from }) => from));

  const layers: Layers = new Graph({ compound: true, multigraph: true });
  layers.setGraph({ nodesep: 22, ranksep: 34, edgesep: 12, marginx: 20, marginy: 16 });
  const lines = chosen.map((block) => linesOf(code, code.blocks[block]));
  const spareRoom = (block: number) => (looping.has(block) ? SELF_EDGE_ROOM : 0);
  chosen.forEach((block, index) => {
    const width = Math.max(NARROWEST, ...lines[index].map(({ text }) => text.length * LETTER_WIDTH + 18));
    const height = TITLE_HEIGHT + lines[index].length * LINE_HEIGHT + 8;
    layers.setNode(`b${block}`, { width: width + spareRoom(block), height });
  });
  const framed = frameLoops(layers, code, chosen);
  addEdges(layers, code, drawn);
  layout(layers);

  const placeOf = (name: string, spare = 0): Rectangle => {
    const { x = 0, y = 0, width, height } = layers.node(name);
    return { x: x - width / 2, y: y - height / 2, width: width - spare, height };
  };
  const boxOf = (block: number) => placeOf(`b${block}`, spareRoom(block));
  const { width = 0, height = 0 } = layers.graph();
  return {
    width,
    height,
    boxes: chosen.map((block, index) => ({ ...boxOf(block), block, lines: lines[index], isCut: cut.has(block) })),
    frames: framed.map((loop) => ({ ...placeOf(`l${loop}`), loop })),
    arrows: drawn.map((edge, index) => ({ edge, path: pathOf(layers, edge, index, boxOf) })),
    blockCount: code.blocks.filter(({ padding }) => !padding).length,
  };
}

/** Makes each loop a group of its blocks. Returns the loops, outer ones first. */
function frameLoops(layers: Layers, code: Code, chosen: number[]): number[] {
  const framed = new Set<number>();
  for (const block of chosen) {
    let child = `b${block}`;
    for (let loop = code.blocks[block].loop; loop !== null; loop = code.loops[loop].parent) {
      if (code.loops[loop].depth > DEEPEST_FRAMED) continue;
      if (!framed.has(loop)) layers.setNode(`l${loop}`, { width: 0, height: 0 });
      framed.add(loop);
      layers.setParent(child, `l${loop}`);
      child = `l${loop}`;
    }
  }
  return [...framed].sort((a, b) => a - b);
}

/** An edge that closes a loop is turned round for the layout. `index` tells edges with the same ends apart. */
function endsOf({ from, to, back }: InnerEdge, index: number) {
  return { v: `b${back ? to : from}`, w: `b${back ? from : to}`, name: `${index}` };
}

function addEdges(layers: Layers, code: Code, edges: InnerEdge[]) {
  edges.forEach((edge, index) => {
    const weight = (edge.kind === "next" ? 3 : 1) + Math.round(20 * Math.min(1, Math.max(0, heatOf(code, edge))));
    if (edge.from !== edge.to) layers.setEdge(endsOf(edge, index), { weight });
  });
}

function pathOf(layers: Layers, edge: InnerEdge, index: number, boxOf: (block: number) => Rectangle): string {
  if (edge.from === edge.to) return selfPath(boxOf(edge.from));
  const bends = layers.edge(endsOf(edge, index)).points!.slice(1, -1);
  if (edge.back) bends.reverse();
  return curveThrough([port(boxOf(edge.from), bends[0]), ...bends, port(boxOf(edge.to), bends.at(-1)!)]);
}

/** On the top or bottom edge of a box. */
function port({ x, y, width, height }: Rectangle, towards: Point): Point {
  const [middle, reach] = [x + width / 2, width / 2 - 12];
  return { x: middle + reach * Math.tanh((towards.x - middle) / reach), y: towards.y < y ? y : y + height };
}

function selfPath({ x, y, width, height }: Rectangle): string {
  const reach = SELF_EDGE_ROOM - 10;
  return `M${x + width} ${y + height - 11}h${reach}q6 0 6-6V${y + 17}q0-6-6-6h${-reach}`;
}
