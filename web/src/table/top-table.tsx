import type { Ref } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useViewport } from "../browser/hooks";
import { textWidths } from "../browser/text-width";
import { useRows } from "../browser/use-rows";
import type { Summary, TopRow } from "../data/answers";
import { useView } from "../state/use-view";
import type { SortColumn } from "../state/view";
import { formatRate, formatValue, shareOf } from "../text/quantity";
import { fitName, HEAD_HEIGHT, ROW_HEIGHT } from "./rows";

// With the gap after it.
const SWATCH_WIDTH = 18;

const textWidth = textWidths(12);

interface Props {
  heading: string;
  rows: TopRow[];
  top: Summary;
  hasSelf: boolean;
  /** The name of the row that is marked. */
  chosen: string;
  colourOf: ((row: TopRow) => string) | null;
  /** Ever shorter forms of a name, of which the first that fits is shown. */
  formsOf: (name: string) => string[];
  onHover: (row: TopRow | null) => void;
  onChoose: (row: TopRow) => void;
}

/** Only the rows in sight are in the document, so the number of functions hardly matters. */
export function TopTable({ heading, rows, top, hasSelf, chosen, colourOf, formsOf, onHover, onChoose }: Props) {
  const { view } = useView();
  const scroller = useRef<HTMLDivElement>(null);
  const { first, end, height, top: offset } = useRows(scroller, rows.length, ROW_HEIGHT, HEAD_HEIGHT);
  useLayoutEffect(() => scroller.current!.scrollTo(0, 0), [heading, view.sort, view.reverse, view.search]);

  const nameColumn = useRef<HTMLDivElement>(null);
  const room = useViewport(nameColumn).width - (colourOf ? SWATCH_WIDTH : 0);

  return (
    <div ref={scroller} class="top-table" role="table" aria-label="Top" aria-rowcount={rows.length + 1}>
      <div class="top-row top-head" role="row">
        <SortHeader
          cell={nameColumn}
          column="name"
          title={`${heading} (${rows.length.toLocaleString("en")})`}
          hint="Sort by name"
        />
        {hasSelf && <SortHeader column="self" title="Self" hint="In the function itself" />}
        <SortHeader column="total" title="Total" hint="With all that it calls" />
      </div>
      <div
        role="rowgroup"
        style={{ height: `${height}px`, paddingTop: `${offset}px` }}
        onPointerLeave={() => onHover(null)}
      >
        {rows.slice(first, end).map((row, index) => (
          <div
            key={row.name}
            class="top-row"
            role="row"
            aria-rowindex={first + index + 2}
            style={{ height: `${ROW_HEIGHT}px` }}
            onPointerEnter={() => onHover(row)}
            onClick={() => onChoose(row)}
          >
            <div class="top-name" role="cell">
              {colourOf && <i class="swatch" style={{ background: colourOf(row) }} />}
              <Name name={row.name} forms={formsOf(row.name)} room={room} isChosen={row.name === chosen} />
            </div>
            {hasSelf && <ValueCell value={row.self} top={top} />}
            <ValueCell value={row.total} top={top} />
          </div>
        ))}
      </div>
      {rows.length === 0 && (
        <p class="placeholder">{view.search ? "Nothing matches the search." : "There is nothing here."}</p>
      )}
    </div>
  );
}

function Name({ name, forms, room, isChosen }: { name: string; forms: string[]; room: number; isChosen: boolean }) {
  return (
    <button class="clip" title={name} aria-label={forms[0]} aria-pressed={isChosen}>
      {fitName(forms, (text) => textWidth(text) <= room)}
    </button>
  );
}

interface SortHeaderProps {
  column: SortColumn;
  title: string;
  hint: string;
  cell?: Ref<HTMLDivElement>;
}

function SortHeader({ column, title, hint, cell }: SortHeaderProps) {
  const { view, update } = useView();
  const isSorted = view.sort === column;
  const direction = (column === "name") !== view.reverse ? "ascending" : "descending";
  return (
    <div ref={cell} role="columnheader" aria-sort={isSorted ? direction : undefined}>
      <button title={hint} onClick={() => update({ sort: column, reverse: isSorted && !view.reverse })}>
        {title}
      </button>
    </div>
  );
}

function ValueCell({ value, top }: { value: number; top: Summary }) {
  const fraction = top.total === 0 ? 0 : Math.min(1, Math.abs(value / top.total));
  const text = formatValue(value, top.unit);
  return (
    <div class="top-value" role="cell" title={formatRate(value, top) || text} style={{ "--bar": `${100 * fraction}%` }}>
      <span>{text}</span>
      <span class="muted">{shareOf(value, top)}</span>
    </div>
  );
}
