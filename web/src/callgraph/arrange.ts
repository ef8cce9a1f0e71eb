import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from "@dagrejs/dagre";
import { curveThrough } from "../browser/curve";
import type { Call, CallGraph } from "../data/answers";
import { fitLabel } from "../text/fit-label";

// In CSS pixels, at full size.
export const BOX_HEIGHT = 40;
const LETTER_WIDTH = 6.7;
const NARROWEST_BOX = 112;
const MOST_LETTERS = 30;
// A lighter call is drawn only if it is the heaviest way into its function.
const LEAST_SHARE = 0.02;
const LIGHTER_CALLS_FOR_EACH_FUNCTION = 0.5;

export interface Arrangement {
  width: number;
  height: number;
  /** By function. `x` and `y` are the middle. */
  boxes: (Point & { width: number; label: string })[];
  /** `at` is the middle of the label. */
  arrows: { call: Call; path: string; at: Point }[];
}

function visibleCalls({ calls, functions, total }: Pick<CallGraph, "calls" | "functions" | "total">): Call[] {
  const reached = new Set<number>();
  let spare = LIGHTER_CALLS_FOR_EACH_FUNCTION * functions.length;
  return [...calls]
    .sort((a, b) => Math.abs(b.total) - Math.abs(a.total))
    .filter((call) => {
      if (!reached.has(call.callee)) return reached.add(call.callee);
      return Math.abs(call.total) >= LEAST_SHARE * Math.abs(total) && spare-- > 0;
    });
}

/** Callers go above callees, and heavy calls run straightest. */
export function arrange(graph: CallGraph): Arrangement {
  const layers = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({
    nodesep: 16,
    ranksep: 46,
    edgesep: 10,
    marginx: 14,
    marginy: 10,
  });
  const labels = graph.functions.map(({ name }) => fitLabel(name, MOST_LETTERS, (text) => text.length));
  labels.forEach((label, index) => {
    layers.setNode(`${index}`, {
      width: Math.max(NARROWEST_BOX, label.length * LETTER_WIDTH + 18),
      height: BOX_HEIGHT,
    });
  });
  const calls = visibleCalls(graph);
  for (const { caller, callee, total } of calls) {
    const weight = 1 + Math.round(Math.min(30, 60 * Math.abs(total / graph.total) || 0));
    layers.setEdge(`${caller}`, `${callee}`, { weight, width: 36, height: 12, labelpos: "c" });
  }
  layout(layers);

  const { width = 0, height = 0 } = layers.graph();
  const boxes = labels.map((label, index) => {
    const { x = 0, y = 0, width } = layers.node(`${index}`);
    return { x, y, width, label };
  });
  const arrows = calls.map((call) => {
    const { points = [], x = 0, y = 0 } = layers.edge(`${call.caller}`, `${call.callee}`);
    const bends = points.slice(1, -1);
    const path = curveThrough([port(boxes[call.caller], bends[0]), ...bends, port(boxes[call.callee], bends.at(-1)!)]);
    return { call, path, at: { x, y } };
  });
  return { width, height, boxes, arrows };
}

/** On the top or bottom edge of a box, so that an arrow stays between the rows and crosses no other box. */
function port(box: Arrangement["boxes"][number], towards: Point): Point {
  const reach = box.width / 2 - 14;
  return {
    x: box.x + reach * Math.tanh((towards.x - box.x) / (2 * reach)),
    y: box.y + (Math.sign(towards.y - box.y) * BOX_HEIGHT) / 2,
  };
}
