import { useMemo, useRef } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { useView } from "../state/use-view";
import { foundRows, type Sheet } from "./sheet";
import type { Cursor } from "./stops";

/** The rows that hold what the URL's `find` asks for, in order. */
export function useFound(sheet: Sheet): number[] {
  const { find } = useView().view;
  return useMemo(() => foundRows(sheet, find), [sheet, find]);
}

interface Props {
  found: number[];
  cursor: Cursor;
  /** `f` enters it from anywhere on the page. */
  ownsKeys: boolean;
}

/** The browser's own search sees only the rows in sight. Enter goes to the next match of this one. */
export function FindBox({ found, cursor, ownsKeys }: Props) {
  const { view, update } = useView();
  const input = useRef<HTMLInputElement>(null);
  useKeys({ f: () => input.current!.select() }, () => ownsKeys);

  function onKeyDown({ key, shiftKey }: KeyboardEvent) {
    if (key === "Escape") input.current!.blur();
    if (key !== "Enter" || found.length === 0) return;
    const before = found.filter((row) => row < cursor.row).at(-1) ?? found.at(-1)!;
    cursor.move(shiftKey ? before : (found.find((row) => row > cursor.row) ?? found[0]), "step");
  }
  const position = found.indexOf(cursor.row) + 1;
  const count = found.length.toLocaleString("en");
  return (
    <label class="control small search-box asm-find">
      <input
        ref={input}
        placeholder="Find text or address"
        aria-label="Find in the instructions"
        spellcheck={false}
        value={view.find}
        onInput={(event) => update({ find: event.currentTarget.value }, "replace")}
        onKeyDown={onKeyDown}
      />
      {view.find ? (
        <output class="muted">
          {position > 0 ? `${position.toLocaleString("en")} of ${count}` : `${count} found`}
        </output>
      ) : (
        ownsKeys && <kbd>f</kbd>
      )}
    </label>
  );
}
