import type { Arrow } from "./arrows";
import type { Side } from "./sheet";

// In CSS pixels.
export const ROW_HEIGHT = 20;
const LANE_WIDTH = 6;
const HEAD_ROOM = 10;

/** One lane more than the arrows use is kept for those that got none. */
export function gutterWidth({ lanes }: Side): number {
  return lanes === 0 ? 0 : HEAD_ROOM + (lanes + 1) * LANE_WIDTH;
}

interface Props {
  side: Side;
  /** The rows that are drawn. */
  first: number;
  end: number;
  cursor: number;
}

/** The arrows of branches. One that has no lane is a stub, until the cursor is at one of its ends. */
export function Gutter({ side, first, end, cursor }: Props) {
  const width = gutterWidth(side);
  const isDrawn = (row: number) => first <= row && row < end;
  const y = (row: number) => (Math.min(Math.max(row, first - 1), end) - first + 0.5) * ROW_HEIGHT + 0.5;
  const isLit = ({ to, sources }: Arrow) => to === cursor || sources.includes(cursor);

  function pathOf(arrow: Arrow): string {
    const { sources, to, top, bottom, isBack } = arrow;
    const lane = arrow.lane ?? (isLit(arrow) ? side.lanes : null);
    const head = isDrawn(to) ? `M${width - 6} ${y(to) - 3}l4 3-4 3` : "";
    const starts = sources.filter(isDrawn);
    if (lane === null) return head + starts.map((row) => `M${width - 2} ${y(row)}h-4v${isBack ? -6 : 6}`).join("");
    const x = width - HEAD_ROOM - lane * LANE_WIDTH - 0.5;
    const spurs = [...starts, to].filter(isDrawn).map((row) => `M${x} ${y(row)}H${width - 2}`);
    return `M${x} ${y(top)}V${y(bottom)}${spurs.join("")}${head}`;
  }

  const inSight = side.arrows.filter(({ top, bottom }) => top < end && bottom >= first);
  const lit = inSight.filter(isLit);
  const joined = (arrows: Arrow[]) => arrows.map(pathOf).join("");
  return (
    <svg class="gutter" width={width} height={(end - first) * ROW_HEIGHT} aria-hidden="true">
      <path d={joined(inSight.filter(({ isBack }) => !isBack))} />
      <path class="back" d={joined(inSight.filter(({ isBack }) => isBack))} />
      <path class="lit" d={joined(lit)} />
    </svg>
  );
}
