import type { Point, Timeline } from "../data/source";
import { formatLevel, levelUnit } from "../text/quantity";
import { timeTicks, unbrokenRuns, valueTicks, type Span } from "./scales";

// In CSS pixels. The margins hold the labels of the axes.
const MARGIN = { left: 82, right: 14, top: 8, bottom: 24 };
const TICK_SPACING = 110;

/** Maps between data and pixels for one chart at one size. */
export class Plot {
  readonly left = MARGIN.left;
  readonly top = MARGIN.top;
  readonly width: number;
  readonly height: number;
  readonly levels: number[];

  constructor(
    readonly timeline: Timeline,
    readonly points: Point[],
    readonly span: Span,
    size: { width: number; height: number },
  ) {
    this.width = Math.max(1, size.width - MARGIN.left - MARGIN.right);
    this.height = Math.max(1, size.height - MARGIN.top - MARGIN.bottom);
    const values = points.map(({ value }) => value);
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
    this.levels = valueTicks(low, high, levelUnit(Math.max(high, -low), timeline));
  }

  x(time: number): number {
    return this.left + this.width * clampToUnit((time - this.span.from) / (this.span.to - this.span.from));
  }

  y(value: number): number {
    const [bottom, top] = [this.levels[0], this.levels[this.levels.length - 1]];
    return this.top + (this.height * (top - value)) / (top - bottom);
  }

  timeAt(x: number): number {
    return this.span.from + (this.span.to - this.span.from) * clampToUnit((x - this.left) / this.width);
  }
}

function clampToUnit(fraction: number): number {
  return Math.min(Math.max(fraction, 0), 1);
}

export function Axes({ plot }: { plot: Plot }) {
  const right = plot.left + plot.width;
  const times = timeTicks(plot.span, plot.width / TICK_SPACING).filter(({ time }) => plot.x(time) < right - 16);
  return (
    <g class="axes">
      {plot.levels.map((level) => (
        <g key={level} transform={`translate(0 ${Math.round(plot.y(level)) + 0.5})`}>
          <line x1={plot.left} x2={right} />
          <text x={plot.left - 8} dy="0.35em" text-anchor="end">
            {formatLevel(level, plot.timeline)}
          </text>
        </g>
      ))}
      {times.map(({ time, label }) => (
        <text key={time} x={plot.x(time)} y={plot.top + plot.height + 16} text-anchor="middle">
          {label}
        </text>
      ))}
    </g>
  );
}

/** A line through the middle of each bucket. A run reaches its outer edges, so that a lone bucket shows too. */
export function Curve({ plot }: { plot: Plot }) {
  const { step } = plot.timeline;
  let line = "";
  let area = "";
  for (const run of unbrokenRuns(plot.points, step)) {
    const [first, last] = [run[0], run[run.length - 1]];
    const [start, end] = [plot.x(first.time), plot.x(last.time + step)];
    const middles = run.map(({ time, value }) => `L${plot.x(time + step / 2)} ${plot.y(value)}`);
    const path = `M${start} ${plot.y(first.value)}${middles.join("")}H${end}`;
    line += path;
    area += `${path}V${plot.y(0)}H${start}Z`;
  }
  return (
    <>
      <path class="area" d={area} />
      <path class="curve" d={line} />
    </>
  );
}
