import type { Summary } from "../data/answers";
import { CHANGE_HEADINGS, changeRows, changeSummary } from "../text/change";
import { formatCost, formatRate, formatValue, shareOf } from "../text/quantity";
import { nameOf, ROOT } from "./tree";
import type { Graph } from "./use-graph";

/** A table of values, each with its share and its rate. */
export function CostRows({ rows, summary }: { rows: [title: string, value: number][]; summary: Summary }) {
  return (
    <table>
      <tbody>
        {rows.map(([title, value]) => (
          <tr key={title}>
            <th>{title}</th>
            <td>
              {formatValue(value, summary.unit)}
              {summary.work && "/op"}
            </td>
            <td>{shareOf(value, summary)}</td>
            {typeof summary.rate === "number" && <td>{formatRate(value, summary)}</td>}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function ChangeRows({ rows }: { rows: string[][] }) {
  return (
    <table>
      <tbody>
        {[CHANGE_HEADINGS, ...rows].map(([title, ...cells]) => (
          <tr key={title} class={title ? "" : "muted"}>
            <th>{title}</th>
            {cells.map((text, column) => (
              <td key={column}>{text}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function FrameDetails({ loaded: { graph, tree, shape }, node }: { loaded: Graph; node: number }) {
  const notes = [
    graph.packages[tree.name[node]]?.replace(/^\(.*\)$/, ""),
    tree.inlined[node] === 1 && "inlined into its caller",
    tree.folded?.[node] === 1 && "stands for folded frames too",
    tree.change?.[node] === 0 && "no clear change",
  ].filter(Boolean);
  const rows: [string, number][] = [["Total", tree.total[node]]];
  if (!shape.invert) rows.push(["Self", tree.self[node]]);
  const changes = changeRows(graph, node)?.slice(0, rows.length);
  return (
    <>
      <strong>{nameOf(tree, node)}</strong>
      {changes ? <ChangeRows rows={changes} /> : <CostRows rows={rows} summary={graph} />}
      {node !== ROOT && <div class="tooltip-note">{[...notes, "right-click for more"].join(" · ")}</div>}
    </>
  );
}

/** For a screen reader. */
export function frameSummary({ graph, tree }: Graph, node: number): string {
  const cost = `${formatCost(tree.total[node], graph)}, ${shareOf(tree.total[node], graph)}`;
  return `${nameOf(tree, node)}, ${changeSummary(graph, node) ?? cost}`;
}
