import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useDarkTheme, useViewport } from "../browser/hooks";
import type { Top } from "../data/source";
import { DARK, functionColour, LIGHT } from "../flame/colours";
import type { UpdateView } from "../state/use-view";
import type { SortColumn, View } from "../state/view";
import { displayName, searchFor } from "../text/function-names";
import { formatRate, formatShare, formatValue } from "../text/quantity";
import { sortRows } from "./rows";
import "./table.css";

const ROW_HEIGHT = 26;
// Rows kept beyond each edge, so that fast scrolling and Tab find them ready.
const SPARE_ROWS = 10;

interface Props {
  top: Top;
  view: View;
  update: UpdateView;
  /** Gets the name of the function under the pointer, or "". */
  onHover: (name: string) => void;
}

/** Only the rows in sight are in the document, so the number of functions hardly matters. */
export function TopTable({ top, view, update, onHover }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const { height, scrollTop } = useViewport(scroller);
  const theme = useDarkTheme() ? DARK : LIGHT;
  const sorted = useMemo(() => sortRows(top.functions, view.sort, view.reverse), [top, view.sort, view.reverse]);
  const rows = useMemo(() => {
    const isMatch = searchFor(view.search);
    return sorted.filter(({ name }) => isMatch(name));
  }, [sorted, view.search]);
  useLayoutEffect(() => scroller.current!.scrollTo(0, 0), [view.sort, view.reverse, view.search]);

  const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS);
  const shown = rows.slice(first, Math.ceil((scrollTop + height) / ROW_HEIGHT) + SPARE_ROWS);
  return (
    <section class="panel">
      <header>
        <h2>Top functions</h2>
        <span class="muted">
          {view.search && `${rows.length.toLocaleString("en")} of `}
          {sorted.length.toLocaleString("en")}
        </span>
      </header>
      <div ref={scroller} class="top-table" role="table" aria-label="Top functions" aria-rowcount={rows.length + 1}>
        <div class="top-row top-head" role="row">
          <SortHeader column="name" title="Function" hint="Sort by name" view={view} update={update} />
          <SortHeader column="self" title="Self" hint="In the function itself" view={view} update={update} />
          <SortHeader column="total" title="Total" hint="With all that it calls" view={view} update={update} />
        </div>
        <div
          role="rowgroup"
          style={{ height: `${rows.length * ROW_HEIGHT}px`, paddingTop: `${first * ROW_HEIGHT}px` }}
          onPointerLeave={() => onHover("")}
        >
          {shown.map(({ name, self, total }, index) => (
            <div
              key={name}
              class="top-row"
              role="row"
              aria-rowindex={first + index + 2}
              style={{ height: `${ROW_HEIGHT}px` }}
              onPointerEnter={() => onHover(name)}
              onClick={() => update({ highlight: name === view.highlight ? "" : name })}
            >
              <div class="top-name" role="cell">
                <i style={{ background: functionColour(name, theme) }} />
                <button title={name} aria-pressed={name === view.highlight}>
                  {displayName(name)}
                </button>
              </div>
              <ValueCell value={self} top={top} />
              <ValueCell value={total} top={top} />
            </div>
          ))}
        </div>
        {rows.length === 0 && <p class="placeholder">{view.search ? "No function matches." : "No functions."}</p>}
      </div>
    </section>
  );
}

interface HeaderProps extends Pick<Props, "view" | "update"> {
  column: SortColumn;
  title: string;
  hint: string;
}

function SortHeader({ column, title, hint, view, update }: HeaderProps) {
  const isSorted = view.sort === column;
  const direction = (column === "name") !== view.reverse ? "ascending" : "descending";
  return (
    <div role="columnheader" aria-sort={isSorted ? direction : undefined}>
      <button title={hint} onClick={() => update({ sort: column, reverse: isSorted && !view.reverse })}>
        {title}
      </button>
    </div>
  );
}

function ValueCell({ value, top }: { value: number; top: Top }) {
  const fraction = top.total === 0 ? 0 : Math.min(1, Math.abs(value / top.total));
  const text = formatValue(value, top.unit);
  return (
    <div class="top-value" role="cell" title={formatRate(value, top) || text} style={{ "--bar": `${100 * fraction}%` }}>
      <span>{text}</span>
      <span class="muted">{formatShare(value, top.total)}</span>
    </div>
  );
}
