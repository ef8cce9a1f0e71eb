import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useViewport } from "../browser/hooks";
import { useKeys } from "../browser/keys";
import { textWidths } from "../browser/text-width";
import { useRows } from "../browser/use-rows";
import { Link } from "../controls/choices";
import { useView } from "../state/use-view";
import type { View } from "../state/view";
import { fitName, HEAD_HEIGHT, ROW_HEIGHT } from "../table/rows";
import { searchFor } from "../text/function-names";
import { titleOf } from "./places";

// In CSS pixels.
const GAP = 6;
const PADDING = 24;
const NAME_PADDING = 14;

const textWidth = textWidths(12);

export interface Column<Row> {
  /** As the URL has it. */
  id: string;
  title: string;
  hint?: string;
  width: number;
  /** Rows with the most come first, and those with null last. */
  rank: (row: Row) => number | null;
  cell: (row: Row) => ComponentChildren;
}

interface Props<Row> {
  /** What the rows are, such as "Tests". */
  heading: string;
  rows: Row[];
  /** Those after the name. They must keep their identity while nothing changes, or the rows are sorted anew. */
  columns: Column<Row>[];
  /** In CSS pixels. If the columns leave less, the table scrolls sideways under the names. */
  nameWidth: number;
  /** The column that the rows are sorted by unless the user says otherwise. */
  usualOrder: string;
  /** Every name of a row that a search should find. */
  namesOf?: (row: Row) => string[];
  /** Ever shorter forms of a name, of which the first that fits is shown. */
  formsOf: (name: string) => string[];
  /** Null for a row that leads nowhere. */
  linkOf: (row: Row) => Partial<View> | null;
  badgeOf: (row: Row) => { text: string; hint?: string } | null;
  chosen?: Row;
}

/** Sorted and searched as the URL says. Only the rows in sight are in the document. */
export function Table<Row extends { name: string }>(props: Props<Row>) {
  const { heading, columns, usualOrder, linkOf, chosen } = props;
  const { view, update } = useView();
  const order = [...columns.map(({ id }) => id), "name"].find((id) => id === view.order) ?? usualOrder;
  const rows = useMemo(() => {
    const isMatch = searchFor(view.search);
    const matching = props.rows.filter((row) => (props.namesOf?.(row) ?? [row.name]).some(isMatch));
    return sorted(matching, columns.find(({ id }) => id === order)?.rank, view.reverse);
  }, [props.rows, columns, order, view.reverse, view.search]);

  const scroller = useRef<HTMLDivElement>(null);
  const { first, end, height, top, reveal } = useRows(scroller, rows.length, ROW_HEIGHT, HEAD_HEIGHT);
  useLayoutEffect(() => void (scroller.current!.scrollTop = 0), [order, view.reverse, view.search]);
  useLayoutEffect(() => void (chosen && rows.includes(chosen) && reveal(rows.indexOf(chosen))), [chosen]);

  function step(by: number) {
    const open = rows.filter((row) => linkOf(row) !== null);
    const current = chosen ? open.indexOf(chosen) : -1;
    const next = open.at((current < 0 ? Math.min(by, 0) : current + by) % open.length);
    if (next) update(linkOf(next)!);
  }
  useKeys({ n: () => step(1), N: () => step(-1) });

  const nameColumn = useRef<HTMLDivElement>(null);
  const room = useViewport(nameColumn).width;
  const header = (id: string, title: string, hint?: string) => (
    <div
      key={id}
      ref={id === "name" ? nameColumn : undefined}
      role="columnheader"
      aria-sort={id !== order ? undefined : (id === "name") !== view.reverse ? "ascending" : "descending"}
    >
      <button
        class="clip"
        title={hint ?? title}
        onClick={() => update({ order: id, reverse: id === order && !view.reverse })}
      >
        {title}
      </button>
    </div>
  );
  const style = {
    "--columns": `minmax(0, 1fr) ${columns.map(({ width }) => `${width}px`).join(" ")}`,
    "--least": `${columns.reduce((sum, { width }) => sum + width + GAP, PADDING)}px`,
    "--name": `${props.nameWidth}px`,
  };
  return (
    <div
      ref={scroller}
      class="top-table wide-table"
      role="table"
      aria-label={heading}
      aria-rowcount={rows.length + 1}
      style={style}
    >
      <div class="top-row top-head" role="row">
        {header("name", `${heading} (${rows.length.toLocaleString("en")})`, "Sort by name")}
        {columns.map(({ id, title, hint }) => header(id, title, hint))}
      </div>
      <div role="rowgroup" style={{ height: `${height}px`, paddingTop: `${top}px` }}>
        {rows.slice(first, end).map((row, index) => (
          <TableRow key={first + index} table={props} row={row} index={first + index} room={room} />
        ))}
      </div>
      {rows.length === 0 && (
        <p class="placeholder">
          {view.search ? "Nothing matches the search." : `There are no ${heading.toLowerCase()}.`}
        </p>
      )}
    </div>
  );
}

interface RowProps<Row> {
  table: Props<Row>;
  row: Row;
  /** Among all the rows, as they are sorted. */
  index: number;
  /** The width of the names' column, in CSS pixels. */
  room: number;
}

function TableRow<Row extends { name: string }>({ table, row, index, room }: RowProps<Row>) {
  const { columns, formsOf, linkOf, badgeOf, chosen } = table;
  const { update } = useView();
  const [to, badge] = [linkOf(row), badgeOf(row)];
  const free = room - NAME_PADDING - (badge ? textWidth(badge.text) + 20 : 0);
  const name = <span class="clip">{fitName(formsOf(titleOf(row.name)), (text) => textWidth(text) <= free)}</span>;
  return (
    <div
      class={`top-row${to ? "" : " inert"}`}
      role="row"
      aria-rowindex={index + 2}
      onClick={({ target }) => to && !(target as Element).closest("a") && update(to)}
    >
      <div class="top-name" role="cell" title={row.name}>
        {to ? (
          <Link class="row-link" to={to} current={row === chosen}>
            {name}
          </Link>
        ) : (
          name
        )}
        {badge && (
          <span class="badge" title={badge.hint}>
            {badge.text}
          </span>
        )}
      </div>
      {columns.map(({ id, cell }) => (
        <div key={id} class="number clip" role="cell">
          {cell(row)}
        </div>
      ))}
    </div>
  );
}

/** By name if there is no `rank`. Equal rows keep their order. */
function sorted<Row extends { name: string }>(rows: Row[], rank: Column<Row>["rank"] | undefined, reverse: boolean) {
  const sign = reverse ? -1 : 1;
  const keyed = rows.map((row) => ({ row, key: rank ? rank(row) : row.name.toLowerCase() }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (rank ? -sign : sign) * (Number(a > b) - Number(a < b));
  });
  return keyed.map(({ row }) => row);
}
