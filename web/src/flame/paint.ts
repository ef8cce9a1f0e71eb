import { fontOf, textWidths } from "../browser/text-width";
import { fitLabel } from "../text/fit-label";
import { textOn, type FlameTheme } from "./colours";
import { ROW_HEIGHT, type Box } from "./layout";
import { nameOf, ROOT, type FlameTree } from "./tree";

// In CSS pixels.
const FONT_SIZE = 11.5;
const PADDING = 5;
const MIN_LABEL_WIDTH = 30;
const CORNER_RADIUS = 2.5;
const MARK_SIZE = 6;

const textWidth = textWidths(FONT_SIZE);

/** How the frames of one tree look. */
export interface Looks {
  tree: FlameTree;
  theme: FlameTheme;
  colourOf: (node: number) => string;
}

export interface Scene extends Looks {
  rows: Box[][];
  /** Frames nearer to the root than this are the zoomed one's callers, and are pale. */
  zoomDepth: number;
  /** In CSS pixels. `top` is where the first row starts on the canvas. */
  width: number;
  height: number;
  top: number;
  pixelRatio: number;
}

/** In whole device pixels, which keeps edges sharp at any pixel ratio. */
interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Gives the canvas that size, with a pixel for each of the screen's, and clears it. */
export function freshContext(canvas: HTMLCanvasElement, width: number, height: number, pixelRatio: number) {
  const [across, down] = [Math.floor(width * pixelRatio), Math.floor(height * pixelRatio)];
  if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
  Object.assign(canvas.style, { width: `${across / pixelRatio}px`, height: `${down / pixelRatio}px` });
  const context = canvas.getContext("2d")!;
  context.clearRect(0, 0, across, down);
  return context;
}

/** Draws only the rows that are in sight, so a deep graph costs no more. */
export function paint(canvas: HTMLCanvasElement, scene: Scene): void {
  const { rows, top, height, pixelRatio } = scene;
  const context = freshContext(canvas, scene.width, height, pixelRatio);
  context.font = fontOf(FONT_SIZE * pixelRatio);
  context.textBaseline = "middle";
  const endRow = Math.min(rows.length, Math.ceil((height - top) / ROW_HEIGHT));
  // Most frames are slivers, and setting a colour costs more than drawing one.
  const slivers = new Map<string, Rectangle[]>();
  for (let row = Math.max(0, Math.floor(-top / ROW_HEIGHT)); row < endRow; row++) {
    for (const box of rows[row]) {
      const area = snap(box, top + row * ROW_HEIGHT, pixelRatio);
      const colour = box.node === ROOT ? scene.theme.faded : scene.colourOf(box.node);
      if (area.width >= MARK_SIZE * pixelRatio) paintFrame(context, scene, box.node, area, colour);
      else if (!slivers.get(colour)?.push(area)) slivers.set(colour, [area]);
    }
  }
  context.globalAlpha = 1;
  for (const [colour, areas] of slivers) {
    context.fillStyle = colour;
    for (const { x, y, width, height } of areas) context.fillRect(x, y, width, height);
  }
}

function snap(box: Box, top: number, pixelRatio: number): Rectangle {
  const [x, y] = [Math.round(box.x * pixelRatio), Math.round(top * pixelRatio)];
  const gap = Math.max(1, Math.floor(pixelRatio));
  const width = Math.max(1, Math.round((box.x + box.width) * pixelRatio) - x - gap);
  return { x, y, width, height: Math.round((top + ROW_HEIGHT) * pixelRatio) - y - gap };
}

function paintFrame(context: CanvasRenderingContext2D, scene: Scene, node: number, area: Rectangle, colour: string) {
  const { tree, theme, pixelRatio } = scene;
  const isPale = tree.depth[node] < scene.zoomDepth && colour !== theme.faded;
  const markSize = MARK_SIZE * pixelRatio;

  context.globalAlpha = isPale ? 0.4 : 1;
  context.fillStyle = colour;
  context.beginPath();
  context.roundRect(area.x, area.y, area.width, area.height, CORNER_RADIUS * pixelRatio);
  context.fill();

  context.fillStyle = textOn(colour, theme);
  context.globalAlpha = 0.4;
  if (tree.inlined[node]) paintInlineMark(context, area, markSize);
  if (tree.folded?.[node]) paintFoldMark(context, area, Math.round(pixelRatio));
  if (area.width < MIN_LABEL_WIDTH * pixelRatio) return;

  context.globalAlpha = isPale ? 0.7 : 1;
  const room = area.width / pixelRatio - 2 * PADDING;
  const label = fitLabel(nameOf(tree, node), room, textWidth);
  context.fillText(label, area.x + Math.round(PADDING * pixelRatio), Math.round(area.y + area.height / 2));
}

function paintInlineMark(context: CanvasRenderingContext2D, { x, y }: Rectangle, size: number) {
  context.beginPath();
  context.moveTo(x, y);
  context.lineTo(x + size, y);
  context.lineTo(x, y + size);
  context.fill();
}

/** Like the edges of folded sheets. */
function paintFoldMark(context: CanvasRenderingContext2D, { x, y, width, height }: Rectangle, pixel: number) {
  for (const up of [1, 3]) context.fillRect(x + pixel, y + height - up * pixel, width - 2 * pixel, pixel);
}
