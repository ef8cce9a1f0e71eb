import type { ComponentChildren } from "preact";
import { useId, useMemo, useRef } from "preact/hooks";
import { useRows } from "../browser/use-rows";
import { Gutter, ROW_HEIGHT } from "./gutter";
import "./instructions.css";
import { InstructionCell, NoteCell, sideStyle } from "./row";
import { stopAt, type Sheet } from "./sheet";
import type { Cursor } from "./stops";
import { useMoves } from "./use-moves";

const HEAD_HEIGHT = 26;
const STRIP_MARKS = 160;

interface Props {
  sheet: Sheet;
  cursor: Cursor;
  /** One for each side. */
  headings: ComponentChildren[];
  /** The rows that a search has found. */
  found?: number[];
  /** The user wants to follow an instruction that names another function. */
  onCall?: (name: string) => void;
  /** Its keys work anywhere on the page, and not only while it has the focus. */
  ownsKeys?: boolean;
}

/** Instructions with their heat, branches and loops. Only the rows in sight are in the document. */
export function Listing({ sheet, cursor, headings, found, onCall, ownsKeys = false }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useRows(scroller, sheet.length, ROW_HEIGHT, HEAD_HEIGHT);
  const { first, end, height, top, page } = rows;
  const stop = stopAt(sheet, cursor.row);
  const id = useId();
  const isFound = useMemo(() => new Set(found), [found]);
  const { stepTo, follow, onKeyDown } = useMoves({ sheet, cursor, rows, onCall, ownsKeys });

  const drawRow = (row: number) => {
    const note = sheet.notes.get(row);
    const isInStop = stop && stop.first <= row && row <= stop.last;
    return (
      <div
        key={row}
        id={`${id}-${row}`}
        class={`asm-row${isInStop ? " in-stop" : ""}${isFound.has(row) ? " found" : ""}`}
        role="row"
        aria-rowindex={row + 2}
        aria-selected={row === cursor.row}
        onClick={() => stepTo(row)}
        onDblClick={() => follow(row)}
      >
        {sheet.sides.map((side, index) =>
          note ? (
            <NoteCell key={index} note={note} side={side} />
          ) : (
            <InstructionCell key={index} sheet={sheet} side={side} row={row} />
          ),
        )}
      </div>
    );
  };
  return (
    <div class="asm" style={{ "--sides": sheet.sides.length }}>
      <div
        ref={scroller}
        class="asm-scroller"
        role="grid"
        aria-label="Instructions"
        aria-rowcount={sheet.length + 1}
        aria-activedescendant={`${id}-${cursor.row}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div class="asm-row asm-head" role="row">
          {headings.map((heading, index) => (
            <div key={index} class="clip" role="columnheader">
              {heading}
            </div>
          ))}
        </div>
        <div class="asm-body" role="rowgroup" style={{ height: `${height}px` }}>
          <div class="asm-window" style={{ top: `${top}px` }}>
            {Array.from({ length: Math.max(0, end - first) }, (_, index) => drawRow(first + index))}
            <div class="asm-row asm-gutters">
              {sheet.sides.map((side, index) => (
                <div key={index} style={sideStyle(side)}>
                  <Gutter side={side} first={first} end={end} cursor={cursor.row} />
                </div>
              ))}
            </div>
          </div>
        </div>
      </div>
      {sheet.length > page && <HeatStrip heat={sheet.heat} cursor={cursor} />}
    </div>
  );
}

/** The whole function beside the scroll bar. A click goes to the hottest row near it. */
function HeatStrip({ heat, cursor }: { heat: Float32Array; cursor: Cursor }) {
  const count = Math.min(STRIP_MARKS, heat.length);
  const hottestIn = (from: number, to: number) => {
    const [first, end] = [from, to].map((mark) =>
      Math.min(Math.max(Math.ceil((mark * heat.length) / count), 0), heat.length),
    );
    let best = Math.min((first + end) >> 1, heat.length - 1);
    for (let row = first; row < end; row++) if (heat[row] > heat[best]) best = row;
    return best;
  };
  const path = useMemo(() => {
    const marks = Array.from({ length: count }, (_, mark) => heat[hottestIn(mark, mark + 1)]);
    return marks.map((most, mark) => (most > 0 ? `M0 ${mark}h${0.15 + 0.85 * most}v1H0z` : "")).join("");
  }, [heat]);

  function onClick({ clientY, currentTarget }: MouseEvent) {
    const { top, height } = (currentTarget as Element).getBoundingClientRect();
    const mark = (count * (clientY - top)) / height;
    cursor.move(hottestIn(mark - 1, mark + 1), "jump");
  }
  const y = (count * (cursor.row + 0.5)) / heat.length;
  return (
    <div class="asm-strip" title="Where the heat is" onClick={onClick}>
      <svg viewBox={`0 0 1 ${count}`} preserveAspectRatio="none" aria-hidden="true">
        <path d={path} />
        <line x2="1" y1={y} y2={y} />
      </svg>
    </div>
  );
}
