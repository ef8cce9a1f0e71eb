import type { RefObject } from "preact";
import { useViewport } from "./hooks";

// Rows kept beyond each edge, so that fast scrolling and Tab find them ready.
const SPARE_ROWS = 10;
// Browsers cut taller elements short. Beyond this, a pixel of scrolling moves the rows by more than a pixel.
const TALLEST = 8_000_000;

export interface Rows {
  /** The rows to draw are those from `first` up to, but not including, `end`. */
  first: number;
  end: number;
  /** In CSS pixels: the height of the element that stands for all rows, and where in it the first drawn one goes. */
  height: number;
  top: number;
  /** How many fit. */
  page: number;
  /** Scrolls as little as shows the row or, given `above`, so that this many rows are in sight above it. */
  reveal: (row: number, above?: number) => void;
}

/** For a list that draws only the rows in sight. The scroller starts with a sticky head of `headHeight`. */
export function useRows(
  scroller: RefObject<HTMLElement | null>,
  count: number,
  rowHeight: number,
  headHeight: number,
): Rows {
  const viewport = useViewport(scroller);
  const height = Math.min(count * rowHeight, TALLEST);
  const roomNow = () => Math.max(rowHeight, (scroller.current?.clientHeight ?? 0) - headHeight);
  const speedIn = (room: number) => (height < TALLEST ? 1 : (count * rowHeight - room) / (height - room));

  function reveal(row: number, above?: number) {
    const element = scroller.current!;
    const speed = speedIn(roomNow());
    const nearest = Math.min(row * rowHeight, Math.max(element.scrollTop * speed, (row + 1) * rowHeight - roomNow()));
    element.scrollTop = (above === undefined ? nearest : (row - above) * rowHeight) / speed;
  }

  const room = Math.max(rowHeight, viewport.height - headHeight);
  const scrollTop = Math.min(viewport.scrollTop, Math.max(0, height - room));
  const passed = scrollTop * speedIn(room);
  const first = Math.max(0, Math.floor(passed / rowHeight) - SPARE_ROWS);
  const end = Math.min(count, Math.ceil((passed + room) / rowHeight) + SPARE_ROWS);
  const top = scrollTop - passed + first * rowHeight;
  return { first, end, height, top, page: Math.floor(room / rowHeight), reveal };
}
