import { useEffect, useRef, useState } from "preact/hooks";
import { useView } from "../state/use-view";
import type { Sheet } from "./sheet";
import type { Cursor } from "./stops";

// Browsers refuse to change the URL as often as a held key repeats. In milliseconds.
const REST = 200;

/** The marked row, which the URL has once it rests. While `isStale`, the URL is about another sheet. */
export function useCursor(sheet: Pick<Sheet, "length" | "opening">, isStale: boolean): Cursor {
  const { view, update } = useView();
  const [stepped, setStepped] = useState<{ row: number; from: unknown; address: string } | null>(null);
  const isStepping = stepped?.from === view;
  useEffect(() => {
    if (!isStepping) return;
    const settle = () => location.href === stepped.address && update({ row: `${stepped.row}` }, "replace");
    const timer = setTimeout(settle, REST);
    return () => clearTimeout(timer);
  }, [stepped, isStepping]);

  const asked = /^\d+$/.test(view.row) && Number(view.row) < sheet.length ? Number(view.row) : sheet.opening;
  const row = useRef(asked);
  if (!isStale) row.current = isStepping ? stepped.row : asked;

  function move(to: number, how: "step" | "jump") {
    if (isStale) return;
    if (how === "step") return setStepped({ row: to, from: view, address: location.href });
    // Back returns to where the jump was made from.
    if (isStepping) update({ row: `${stepped.row}` }, "replace");
    update({ row: `${to}` });
  }
  return { row: Math.min(row.current, Math.max(0, sheet.length - 1)), move };
}
