import type { Viewport } from "../browser/hooks";
import { splitName, withoutArguments } from "../text/function-names";
import { functionColour, type FlameTheme } from "./colours";
import { ROW_HEIGHT, type Box } from "./layout";
import { nameOf, ROOT, type FlameTree } from "./tree";

// In CSS pixels.
const FONT_SIZE = 11.5;
const PADDING = 5;
const MIN_LABEL_WIDTH = 30;
const CORNER_RADIUS = 2.5;
const INLINE_MARK = 6;

export interface Scene {
  tree: FlameTree;
  rows: Box[][];
  focus: number;
  hovered: number | null;
  /** Which names are picked out, indexed like `tree.names`. With null, frames have the colour of their package. */
  emphasis: boolean[] | null;
  theme: FlameTheme;
  viewport: Viewport;
  pixelRatio: number;
}

/** In whole device pixels, which keeps edges sharp at any pixel ratio. */
interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Sizes the canvas to the viewport and draws the rows that are in it, so a deep graph costs no more. */
export function paint(canvas: HTMLCanvasElement, scene: Scene): void {
  const { rows, viewport, pixelRatio } = scene;
  canvas.width = Math.floor(viewport.width * pixelRatio);
  canvas.height = Math.floor(Math.min(viewport.height, rows.length * ROW_HEIGHT) * pixelRatio);
  canvas.style.width = `${canvas.width / pixelRatio}px`;
  canvas.style.height = `${canvas.height / pixelRatio}px`;

  const context = canvas.getContext("2d")!;
  context.font = `${FONT_SIZE * pixelRatio}px ${getComputedStyle(canvas).fontFamily}`;
  context.textBaseline = "middle";
  const firstRow = Math.max(0, Math.floor(viewport.scrollTop / ROW_HEIGHT));
  const endRow = Math.ceil((viewport.scrollTop + viewport.height) / ROW_HEIGHT);
  for (const box of rows.slice(firstRow, endRow).flat()) paintFrame(context, scene, box.node, snap(box, scene));
}

function snap(box: Box, { tree, viewport, pixelRatio }: Scene): Rectangle {
  const top = tree.depth[box.node] * ROW_HEIGHT - viewport.scrollTop;
  const [x, y, right, bottom] = [box.x, top, box.x + box.width, top + ROW_HEIGHT].map((edge) =>
    Math.round(edge * pixelRatio),
  );
  const gap = Math.max(1, Math.floor(pixelRatio));
  return { x, y, width: Math.max(1, right - x - gap), height: bottom - y - gap };
}

function paintFrame(context: CanvasRenderingContext2D, scene: Scene, node: number, area: Rectangle) {
  const { tree, theme, pixelRatio } = scene;
  const name = nameOf(tree, node);
  const faded = node === ROOT || scene.emphasis?.[tree.name[node]] === false;
  const isAboveFocus = tree.depth[node] < tree.depth[scene.focus];

  context.globalAlpha = isAboveFocus && !faded ? 0.4 : 1;
  context.fillStyle = faded ? theme.faded : scene.emphasis ? theme.picked : functionColour(name, theme);
  context.beginPath();
  context.roundRect(area.x, area.y, area.width, area.height, CORNER_RADIUS * pixelRatio);
  context.fill();

  context.fillStyle = faded ? theme.fadedText : theme.text;
  if (node === scene.hovered) {
    context.globalAlpha = 0.14;
    context.fill();
  }
  if (tree.inlined[node]) paintInlineMark(context, area, INLINE_MARK * pixelRatio);
  if (area.width < MIN_LABEL_WIDTH * pixelRatio) return;

  context.globalAlpha = isAboveFocus && !faded ? 0.7 : 1;
  const label = fitLabel(name, area.width - 2 * PADDING * pixelRatio, (text) => context.measureText(text).width);
  context.fillText(label, area.x + Math.round(PADDING * pixelRatio), Math.round(area.y + area.height / 2));
}

function paintInlineMark(context: CanvasRenderingContext2D, { x, y, width }: Rectangle, size: number) {
  if (width < size) return;
  context.globalAlpha = 0.45;
  context.beginPath();
  context.moveTo(x, y);
  context.lineTo(x + size, y);
  context.lineTo(x, y + size);
  context.fill();
}

/** The most telling form of a name that fits: whole, without its arguments, without its package, or cut short. */
export function fitLabel(name: string, room: number, measure: (text: string) => number): string {
  const { short, bare } = splitName(withoutArguments(name));
  const whole = [splitName(name).short, short, bare].find((text) => measure(text) <= room);
  if (whole !== undefined) return whole;

  // A method's own name says more than the start of its receiver.
  const letters = [...bare.replace(/^\(\*?[^)]*\)\./, "")];
  if (measure(letters.join("")) <= room) return letters.join("");
  const cut = (length: number) => `${letters.slice(0, length).join("")}…`;
  let fits = 0;
  for (let tooLong = letters.length; tooLong - fits > 1;) {
    const middle = (fits + tooLong) >> 1;
    if (measure(cut(middle)) <= room) fits = middle;
    else tooLong = middle;
  }
  return fits > 0 ? cut(fits) : "";
}
