import { place } from "../browser/place";
import { ROOT } from "../flame/tree";
import { CHANGE_HEADINGS, changeRows } from "../text/change";
import { formatShare } from "../text/quantity";
import { html } from "./elements";
import { formatAmount, type Figure } from "./figure";

export class Tooltip {
  readonly element = html("div", { class: "tooltip", role: "tooltip", hidden: "" });

  constructor(private readonly figure: Figure) {}

  show(node: number, focus: number, { clientX, clientY }: MouseEvent): void {
    const { figure, element } = this;
    const { name, self, total, inlined } = figure.nodes;
    const cellsOf = (title: string, value: number) => {
      const cells = [title, formatAmount(value, figure), formatShare(value, figure.total)];
      return focus !== ROOT && node >= focus ? [...cells, `${formatShare(value, total[focus])} of the zoom`] : cells;
    };
    const changes = changeRows(figure, node);
    const rows = changes ? [CHANGE_HEADINGS, ...changes] : [cellsOf("Total", total[node]), cellsOf("Self", self[node])];
    const row = ([title, ...cells]: string[]) =>
      html("tr", {}, html("th", {}, title), ...cells.map((text) => html("td", {}, text)));
    element.replaceChildren(
      html("strong", {}, figure.names[name[node]]),
      inlined[node] ? html("div", { class: "muted" }, "Inlined into its caller") : "",
      html("table", {}, ...rows.map(row)),
    );
    element.hidden = false;
    element.style.left = `${scrollX + place(clientX, element.offsetWidth, innerWidth)}px`;
    element.style.top = `${scrollY + place(clientY, element.offsetHeight, innerHeight)}px`;
  }

  hide(): void {
    this.element.hidden = true;
  }
}
