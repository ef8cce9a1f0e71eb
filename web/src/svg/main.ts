// The script of the SVG flame graph: zoom, search and tooltips. The file can be read without it.
import { buildTree, followPath, matchedTotal, ROOT, zoomPath } from "../flame/tree";
import { changeView, readView, type HistoryEntry } from "../state/address";
import type { View } from "../state/view";
import { searchFor } from "../text/function-names";
import { formatShare } from "../text/quantity";
import { html, svg } from "./elements";
import type { Figure } from "./figure";
import { Frames } from "./frames";
import "./svg.css";
import { Tooltip } from "./tooltip";

const BOTTOM_MARGIN = 16;

const root = document.querySelector<SVGSVGElement>("#flame-graph")!;
const holder = root.querySelector<SVGSVGElement>("#frames")!;
const dataIn = (selector: string) => JSON.parse(root.querySelector(selector)!.textContent) as object;
const figure = { ...dataIn("#graph"), ...dataIn("#looks") } as Figure;
const tree = buildTree(figure);
const frames = new Frames(holder, tree, figure);
const tooltip = new Tooltip(figure);
const matched = html("output", { class: "matched" });
const reset = html("button", {}, "Reset zoom ", html("kbd", {}, "Esc"));
const hint = html("span", { class: "muted" }, "Click a frame to zoom in");
const search = html("input", {
  type: "search",
  placeholder: "Search functions",
  "aria-label": "Search functions",
  spellcheck: "false",
});
let focus = ROOT;
let width = 0;

function matchedText(matches: boolean[]): string {
  const isWhole = figure.omitted_nodes === 0;
  if (!matches.includes(true)) return isWhole ? "No match" : "No match in the frames kept";
  return `${isWhole ? "" : "At least "}${formatShare(matchedTotal(tree, matches), figure.total)} matched`;
}

function draw() {
  const view = readView("hash");
  const isMatch = searchFor(view.search);
  const matches = view.search ? tree.names.map((name, index) => index > 0 && isMatch(name)) : null;
  focus = followPath(tree, view.zoom);
  width = holder.width.baseVal.value;
  const rows = frames.draw(focus, width, matches);
  root.setAttribute("height", String(figure.top + rows * figure.row_height + BOTTOM_MARGIN));
  if (search.value !== view.search) search.value = view.search;
  matched.textContent = matches ? matchedText(matches) : "";
  reset.hidden = focus === ROOT;
  hint.hidden = focus !== ROOT || matches !== null;
  tooltip.hide();
}

function update(change: Partial<View>, entry: HistoryEntry = "push") {
  if (changeView("hash", change, entry)) draw();
}

function onPointer(event: PointerEvent) {
  const node = event.type === "pointerleave" ? undefined : frames.nodeOf(event.target);
  frames.hover(node);
  if (node === undefined) tooltip.hide();
  else tooltip.show(node, focus, event);
}

function onKeyDown(event: KeyboardEvent) {
  const isSearching = event.target === search;
  if (event.key === "Escape") {
    update(isSearching ? { search: "" } : { zoom: "" }, isSearching ? "replace" : "push");
    search.blur();
  } else if (event.ctrlKey || event.metaKey ? event.key === "f" : event.key === "/" && !isSearching) {
    event.preventDefault();
    search.focus({ preventScroll: true });
  }
}

const controls = html("div", { class: "controls" }, hint, matched, reset, search);
root.append(svg("foreignObject", { width: "100%", height: "100%" }, html("div", {}, controls, tooltip.element)));
root.classList.add("live");

holder.addEventListener("click", (event) => {
  const node = frames.nodeOf(event.target);
  if (node !== undefined) update({ zoom: zoomPath(tree, node) });
});
root.addEventListener("pointermove", onPointer);
root.addEventListener("pointerleave", onPointer);
reset.addEventListener("click", () => update({ zoom: "" }));
search.addEventListener("input", () => update({ search: search.value }, "replace"));
addEventListener("keydown", onKeyDown);
addEventListener("popstate", draw);
// Nothing inside an SVG can be sticky.
addEventListener("scroll", () => (controls.style.translate = `0 ${scrollY}px`));
// A scroll bar that comes or goes changes the width too, with no resize event.
new ResizeObserver(() => {
  if (holder.width.baseVal.value !== width) requestAnimationFrame(draw);
}).observe(root);
draw();
