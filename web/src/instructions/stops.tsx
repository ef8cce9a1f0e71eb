import type { Keys } from "../browser/keys";
import { FindBox } from "./find";
import { stopAt, type Sheet } from "./sheet";

const MOST_CHIPS = 4;

export interface Cursor {
  row: number;
  /** Back undoes a jump, but not a step. */
  move: (row: number, how: "step" | "jump") => void;
}

/** The keys that visit the hot spots and the loops, each in order of rank and round again. */
export function stopKeys(sheet: Sheet, { row, move }: Cursor): Keys {
  const visit = (rows: number[], step: number) => () => {
    const current = rows.indexOf(row);
    const next = rows.at((current < 0 ? Math.min(step, 0) : current + step) % rows.length);
    if (next !== undefined) move(next, "jump");
  };
  const loops = sheet.stops.map(({ first }) => first);
  return { h: visit(sheet.hotSpots, 1), H: visit(sheet.hotSpots, -1), l: visit(loops, 1), L: visit(loops, -1) };
}

interface Props {
  sheet: Sheet;
  cursor: Cursor;
  /** The rows that a search has found. */
  found: number[];
  /** Its keys work anywhere on the page, and so are shown. */
  ownsKeys?: boolean;
}

/** The ways to the parts of a function that matter. */
export function Stops({ sheet, cursor, found, ownsKeys = false }: Props) {
  const current = stopAt(sheet, cursor.row);
  const spot = sheet.hotSpots.indexOf(cursor.row);
  const hint = sheet.rows ? "The change in its own instructions" : "With the loops inside it";
  return (
    <div class="asm-stops">
      <div class="categories grow" role="group" aria-label="Loops">
        {sheet.stops
          .filter((stop, rank) => rank < MOST_CHIPS || stop === current)
          .map((stop) => (
            <button
              key={stop.first}
              class={`category ${stop.direction ?? ""}`}
              title={hint}
              aria-current={stop === current ? "true" : undefined}
              onClick={() => cursor.move(stop.first, "jump")}
            >
              Loop at {stop.address} <b>{stop.figure}</b> {stop.amount}
            </button>
          ))}
      </div>
      {spot >= 0 && (
        <span class="muted">
          Hot spot {spot + 1} of {sheet.hotSpots.length}
        </span>
      )}
      <button class="control small" disabled={sheet.hotSpots.length === 0} onClick={stopKeys(sheet, cursor).h}>
        Next hot spot {ownsKeys && <kbd aria-hidden="true">h</kbd>}
      </button>
      <FindBox found={found} cursor={cursor} ownsKeys={ownsKeys} />
    </div>
  );
}
