import type { Point, Span } from "../data/answers";
import type { Deploy } from "./deploys";
import { timeTicks, unbrokenRuns, valueTicks } from "./scales";

// In CSS pixels. The margins hold the labels of the axes.
const MARGIN = { left: 78, right: 14, top: 14, bottom: 22 };
const SECOND_AXIS_WIDTH = 52;
const TICK_SPACING = 110;
const DEPLOY_LABEL_WIDTH = 70;

export interface Line {
  /** Empty for the only line of a chart. */
  name: string;
  colour: string;
  points: Point[];
}

/** Lines that share an axis. */
export interface Series {
  lines: Line[];
  /** Seconds in a bucket. */
  step: number;
  format: (value: number) => string;
  /** The size of the unit in which `format` writes a value. */
  unitOf: (value: number) => number;
}

/** Maps between data and pixels for one series at one size. */
export class Plot {
  readonly left = MARGIN.left;
  readonly top = MARGIN.top;
  readonly width: number;
  readonly height: number;
  readonly levels: number[];

  constructor(
    readonly series: Series,
    readonly span: Span,
    size: { width: number; height: number },
    hasSecondAxis: boolean,
  ) {
    this.width = Math.max(1, size.width - MARGIN.left - MARGIN.right - (hasSecondAxis ? SECOND_AXIS_WIDTH : 0));
    this.height = Math.max(1, size.height - MARGIN.top - MARGIN.bottom);
    let [low, high] = [0, 0];
    for (const { value } of series.lines.flatMap(({ points }) => points))
      [low, high] = [Math.min(low, value), Math.max(high, value)];
    this.levels = valueTicks(low, high, series.unitOf(Math.max(high, -low)));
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

  /** The lines that have a point for this time, highest first. */
  readingsAt(time: number): { line: Line; point: Point }[] {
    const isNow = (point: Point) => point.time <= time && time < point.time + this.series.step;
    return this.series.lines
      .flatMap((line) => line.points.filter(isNow).map((point) => ({ line, point })))
      .sort((a, b) => b.point.value - a.point.value);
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
            {plot.series.format(level)}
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

export function SecondAxis({ plot }: { plot: Plot }) {
  return (
    <g class="axes second">
      {plot.levels.map((level) => (
        <text key={level} x={plot.left + plot.width + 8} y={plot.y(level)} dy="0.35em">
          {plot.series.format(level)}
        </text>
      ))}
    </g>
  );
}

type Mapping = Pick<Plot, "x" | "y">;

/** A line through the middle of each bucket. A run reaches its outer edges, so that a lone bucket shows too. */
export function pathsOf(points: Point[], step: number, plot: Mapping): { line: string; area: string } {
  let line = "";
  let area = "";
  for (const run of unbrokenRuns(points, step)) {
    const [first, last] = [run[0], run[run.length - 1]];
    const [start, end] = [plot.x(first.time), plot.x(last.time + step)];
    const middles = run.map(({ time, value }) => `L${plot.x(time + step / 2).toFixed(1)} ${plot.y(value).toFixed(1)}`);
    const path = `M${start} ${plot.y(first.value)}${middles.join("")}H${end}`;
    line += path;
    area += `${path}V${plot.y(0)}H${start}Z`;
  }
  return { line, area };
}

/** The first line is drawn last, on top. `lit` names one that stands out. */
export function Curves({ plot, kind, lit = "" }: { plot: Plot; kind: "filled" | "plain" | "dashed"; lit?: string }) {
  return (
    <g class={`curves ${kind}`}>
      {[...plot.series.lines].reverse().map(({ name, colour, points }, index) => {
        const { line, area } = pathsOf(points, plot.series.step, plot);
        return (
          <g key={index} style={{ color: colour }} opacity={lit && lit !== name ? 0.3 : 1}>
            {kind === "filled" && <path class="area" d={area} />}
            <path class="curve" d={line} />
          </g>
        );
      })}
    </g>
  );
}

/** A mark has its version beside it if there is room before the next. */
export function DeployMarks({ plot, deploys }: { plot: Plot; deploys: Deploy[] }) {
  return (
    <g class="deploys">
      {deploys.map(({ time, version }, index) => {
        const x = Math.round(plot.x(time)) + 0.5;
        const room =
          (index + 1 < deploys.length ? plot.x(deploys[index + 1].time) : plot.left + plot.width + MARGIN.right) - x;
        const text = version.length > 10 ? `${version.slice(0, 9)}…` : version;
        return (
          <g key={`${time} ${version}`} role="img" aria-label={`Deploy of ${version}`} transform={`translate(${x} 0)`}>
            <line y1={4} y2={plot.top + plot.height} />
            <path d="M-4 2h8l-4 6z" />
            {room > (DEPLOY_LABEL_WIDTH * (text.length + 2)) / 12 && (
              <text x={7} y={10}>
                {text}
              </text>
            )}
          </g>
        );
      })}
    </g>
  );
}
