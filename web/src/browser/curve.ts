import type { Point } from "@dagrejs/dagre";

/** An SVG path that passes through each point, upright there. */
export function curveThrough([first, ...rest]: Point[]): string {
  const parts = rest.map(({ x, y }, index) => {
    const last = rest[index - 1] ?? first;
    const middle = (last.y + y) / 2;
    return `C${last.x} ${middle} ${x} ${middle} ${x} ${y}`;
  });
  return `M${first.x} ${first.y}${parts.join("")}`;
}
