import { layOut, type Box } from "../flame/layout";
import { ROOT, type FlameTree } from "../flame/tree";
import { fitLabel } from "../text/fit-label";
import { html, setAttributes, svg } from "./elements";
import { colourOf, describe, type Figure } from "./figure";

// In pixels.
const PADDING = 5;
const MIN_LABEL_WIDTH = 28;
const INLINE_MARK = 6;
const BASELINE = 14;

interface Frame {
  element: SVGSVGElement;
  title: SVGTitleElement;
  text: SVGTextElement;
}

/** The boxes of the graph. They replace those in the file, which are for viewers that run no script. */
export class Frames {
  private readonly frames = new Map<number, Frame>();
  private readonly nodes = new WeakMap<Element, number>();
  private readonly ruler = html("canvas").getContext("2d")!;
  private hovered: Frame | undefined;

  constructor(
    private readonly holder: Element,
    private readonly tree: FlameTree,
    private readonly figure: Figure,
  ) {
    const { fontSize, fontFamily } = getComputedStyle(holder);
    this.ruler.font = `${fontSize} ${fontFamily}`;
    holder.replaceChildren();
  }

  /** Returns the number of rows. `matches` is indexed like the names. */
  draw(focus: number, width: number, matches: boolean[] | null): number {
    const rows = layOut(this.tree, focus, width);
    const boxes = rows.flat();
    const drawn = new Set(boxes.map(({ node }) => node));
    for (const [node, { element }] of this.frames) {
      if (!drawn.has(node)) element.remove();
    }
    for (const box of boxes) this.drawBox(box, focus, matches);
    return rows.length;
  }

  nodeOf(target: EventTarget | null): number | undefined {
    const element = target instanceof Element ? target.closest(".frame") : null;
    return element ? this.nodes.get(element) : undefined;
  }

  /** Takes the title off the frame under the pointer, or the browser would lay its own tooltip over ours. */
  hover(node: number | undefined): void {
    const frame = node === undefined ? undefined : this.frames.get(node);
    if (frame === this.hovered) return;
    this.hovered?.element.prepend(this.hovered.title);
    frame?.title.remove();
    this.hovered = frame;
  }

  private drawBox({ node, x, width }: Box, focus: number, matches: boolean[] | null) {
    const { tree, figure } = this;
    const name = tree.name[node];
    const { element, text } = this.frames.get(node) ?? this.create(node);
    const left = Math.round(x);
    const room = Math.max(1, Math.round(x + width) - left - 1);
    const colour = matches && node !== ROOT ? (matches[name] ? "picked" : "faded") : colourOf(node, figure);
    const marks = [
      tree.depth[node] < tree.depth[focus] && "caller",
      tree.total[node] < 0 && "negative",
      room < INLINE_MARK && "narrow",
    ];
    setAttributes(element, { x: left, width: room, class: ["frame", colour, ...marks].filter(Boolean).join(" ") });
    const measure = (label: string) => this.ruler.measureText(label).width;
    const label = figure.labels[name] || tree.names[name];
    text.textContent = room < MIN_LABEL_WIDTH ? "" : fitLabel(label, room - 2 * PADDING, measure);
    if (!element.isConnected) this.holder.append(element);
  }

  private create(node: number): Frame {
    const { row_height } = this.figure;
    const title = svg("title", {}, describe(node, this.figure));
    const text = svg("text", { x: PADDING, y: BASELINE });
    const shape = svg("rect", { width: "100%", height: "100%", rx: 2.5 });
    const element = svg("svg", { y: this.tree.depth[node] * row_height, height: row_height - 1 }, title, shape, text);
    if (this.tree.inlined[node]) element.append(svg("path", { d: `M0 0h${INLINE_MARK}L0 ${INLINE_MARK}z` }));
    const frame = { element, title, text };
    this.frames.set(node, frame);
    this.nodes.set(element, node);
    return frame;
  }
}
