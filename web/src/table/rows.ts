import type { TopRow } from "../data/answers";
import type { SortColumn } from "../state/view";
import { splitName } from "../text/function-names";

/** Names ascend as the table shows them, and values descend. Equal rows keep their order. */
export function sortRows(rows: TopRow[], column: SortColumn, reverse: boolean): TopRow[] {
  const sign = reverse ? -1 : 1;
  if (column !== "name") return [...rows].sort((a, b) => sign * (b[column] - a[column]));
  return rows
    .map((row) => ({ row, key: splitName(row.name).short.toLowerCase() }))
    .sort((a, b) => sign * (Number(a.key > b.key) - Number(a.key < b.key)))
    .map(({ row }) => row);
}
