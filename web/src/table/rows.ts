import type { TopRow } from "../data/answers";
import type { SortColumn } from "../state/view";
import { shortName } from "../text/function-names";

// In CSS pixels. The head's height is that of table.css.
export const ROW_HEIGHT = 26;
export const HEAD_HEIGHT = 28;

/** Names ascend as the table shows them, and values descend. Equal rows keep their order. */
export function sortRows(rows: TopRow[], column: SortColumn, reverse: boolean): TopRow[] {
  const sign = reverse ? -1 : 1;
  if (column !== "name") return [...rows].sort((a, b) => sign * (b[column] - a[column]));
  return rows
    .map((row) => ({ row, key: shortName(row.name).toLowerCase() }))
    .sort((a, b) => sign * (Number(a.key > b.key) - Number(a.key < b.key)))
    .map(({ row }) => row);
}

// Fewer letters of a class say nothing.
const FEWEST_ADDED = 6;

/** The first form of a name that fits. Methods share names, so the shortest gets as much of its class as fits. */
export function fitName(forms: string[], fits: (text: string) => boolean): string {
  const [own, longer = own] = forms.slice(-2).reverse();
  const chosen = forms.find(fits) ?? own;
  if (chosen !== own || !longer.endsWith(own)) return chosen;
  const letters = [...longer.slice(0, longer.length - own.length)];
  let best = own;
  for (let count = FEWEST_ADDED; count < letters.length; count++) {
    const text = `…${letters.slice(-count).join("")}${own}`;
    if (!fits(text)) break;
    best = text;
  }
  return best;
}
