import { place } from "../browser/place";
import { ROOT } from "../flame/tree";
import { formatShare } from "../text/quantity";
import { html } from "./elements";
import { formatAmount, type Figure } from "./figure";

export class Tooltip {
  readonly element = html("div", { class: "tooltip", role: "tooltip", hidden: "" });

  constructor(private readonly figure: Figure) {}

  show(node: number, focus: number, { clientX, clientY }: MouseEvent): void {
    const { figure, element } = this;
    const { name, self, total, inlined } = figure.nodes;
    const row = (title: string, value: number) => {
      const cells = [formatAmount(value, figure), formatShare(value, figure.total)];
      if (focus !== ROOT && node >= focus) cells.push(`${formatShare(value, total[focus])} of the zoom`);
      return html("tr", {}, html("th", {}, title), ...cells.map((text) => html("td", {}, text)));
    };
    element.replaceChildren(
      html("strong", {}, figure.names[name[node]]),
      inlined[node] ? html("div", { class: "muted" }, "Inlined into its caller") : "",
      html("table", {}, row("Total", total[node]), row("Self", self[node])),
    );
    element.hidden = false;
    element.style.left = `${scrollX + place(clientX, element.offsetWidth, innerWidth)}px`;
    element.style.top = `${scrollY + place(clientY, element.offsetHeight, innerHeight)}px`;
  }

  hide(): void {
    this.element.hidden = true;
  }
}
