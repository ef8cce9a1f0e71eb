import { useLayoutEffect, useRef } from "preact/hooks";
import { useKeys, type Keys } from "../browser/keys";
import type { Rows } from "../browser/use-rows";
import { branchTarget, calleeAt, stopAt, type Sheet } from "./sheet";
import { stopKeys, type Cursor } from "./stops";

interface Options {
  sheet: Sheet;
  cursor: Cursor;
  rows: Rows;
  onCall?: (name: string) => void;
  ownsKeys: boolean;
}

/** The keys and clicks that move a listing's cursor, and the scrolling that keeps it in sight. */
export function useMoves({ sheet, cursor, rows: { page, reveal }, onCall, ownsKeys }: Options) {
  // After a step the listing moves as little as it can. After a jump it shows what is around, and a loop whole.
  const steppedTo = useRef(-1);
  const isMeasured = page > 1;
  useLayoutEffect(() => {
    const stop = stopAt(sheet, cursor.row);
    const length = stop?.first === cursor.row ? stop.last - stop.first + 1 : 1;
    reveal(cursor.row, steppedTo.current === cursor.row ? undefined : Math.max(1, Math.floor((page - length) / 2)));
    steppedTo.current = -1;
  }, [cursor.row, sheet.sides[0].code.name, isMeasured]);

  function stepTo(row: number) {
    steppedTo.current = Math.min(Math.max(row, 0), sheet.length - 1);
    cursor.move(steppedTo.current, "step");
  }
  function follow(row: number) {
    const target = branchTarget(sheet, row);
    if (target !== undefined) return cursor.move(target, "jump");
    const callee = calleeAt(sheet, row);
    if (callee === undefined) return;
    cursor.move(row, "jump");
    onCall?.(callee);
  }
  const keys: Keys = {
    ...stopKeys(sheet, cursor),
    ArrowUp: () => stepTo(cursor.row - 1),
    ArrowDown: () => stepTo(cursor.row + 1),
    PageUp: () => stepTo(cursor.row - page),
    PageDown: () => stepTo(cursor.row + page),
    Home: () => stepTo(0),
    End: () => stepTo(sheet.length),
    Enter: () => follow(cursor.row),
  };
  useKeys(keys, () => ownsKeys);
  function onKeyDown(event: KeyboardEvent) {
    const action = keys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }
  return { stepTo, follow, onKeyDown };
}
