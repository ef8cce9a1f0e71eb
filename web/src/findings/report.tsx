import type { ComponentChildren } from "preact";
import type { Point, Span } from "../data/answers";
import { pathsOf } from "../timeline/plot";
import type { Leak, Step } from "./answers";
import { extentOf, isOfWholeService, livesOf } from "./evidence";
import "./findings.css";
import { leakFacts, leakSentence, stepFacts, stepSentence, subjectOf } from "./words";

const SPARK = { width: 200, height: 44, margin: 4 };
const MOST_SPARK_PROCESSES = 3;

interface Props {
  found: Step | Leak;
  /** A further fact, which dims the row. */
  note?: string;
  /** Links and buttons. The keys go to the first. */
  actions: ComponentChildren;
  children?: ComponentChildren;
}

/** One finding: a sentence, its figures, and a small chart. */
export function Report({ found, note = "", actions, children }: Props) {
  const isStep = "delta" in found;
  const [verb, size, rest] = isStep ? stepSentence(found) : leakSentence(found);
  const facts = [note, ...(isStep ? stepFacts(found) : leakFacts(found))].filter(Boolean);
  const kind = !isStep ? "Leak" : found.delta > 0 ? "Rise" : "Fall";
  return (
    <article class={`report ${kind.toLowerCase()}`} aria-label={`${kind} in ${subjectOf(found)}`}>
      <div class={note ? "report-line dim" : "report-line"}>
        <span class="badge">{kind}</span>
        <div>
          <p>
            <strong title={isOfWholeService(found) ? undefined : found.function}>{subjectOf(found)}</strong> in{" "}
            <strong>{found.service}</strong> {verb} <strong class="size">{size}</strong> {rest}
          </p>
          <p class="muted facts">{facts.join(" · ")}</p>
        </div>
        {isStep ? <StepSpark step={found} /> : <LeakSpark leak={found} />}
        <div class="report-actions">{actions}</div>
      </div>
      {children}
    </article>
  );
}

/** It shows shares, which traffic does not move, from their lowest to their highest. The whole service has none. */
function StepSpark({ step }: { step: Step }) {
  const { chart, time } = step;
  const isWhole = isOfWholeService(step);
  const points = chart.points.map(({ time, value, share }) => ({ time, value: isWhole ? value : share }));
  const low = Math.min(...points.map(({ value }) => value));
  const extent = { ...extentOf([points]), step: chart.step };
  const label = isWhole ? "The service over time" : "Its share of the service over time";
  return <Spark lines={[points]} {...{ label, extent, low }} mark={time} />;
}

function LeakSpark({ leak }: { leak: Leak }) {
  const lines = leak.processes.slice(0, MOST_SPARK_PROCESSES).flatMap(livesOf);
  return <Spark label="What it holds over time" lines={lines} extent={extentOf(lines)} low={0} />;
}

interface SparkProps {
  label: string;
  lines: Point[][];
  extent: Span & { step: number };
  low: number;
  mark?: number;
}

function Spark({ label, lines, extent: { from, to, step }, low, mark }: SparkProps) {
  const { width, height, margin } = SPARK;
  const range = Math.max(...lines.flat().map(({ value }) => value)) - low || 1;
  const x = (time: number) => (width * (time - from)) / (to - from);
  const y = (value: number) => height - margin - ((height - 2 * margin) * (value - low)) / range;
  return (
    <svg role="img" aria-label={label} viewBox={`0 0 ${width} ${height}`} preserveAspectRatio="none">
      <title>{label}</title>
      {mark !== undefined && mark >= from && <rect x={x(mark)} width={Math.max(0, width - x(mark))} height={height} />}
      <path
        class="curve"
        d={lines.map((points) => pathsOf(points, step, { x, y }).line).join("")}
        vector-effect="non-scaling-stroke"
      />
    </svg>
  );
}

/** Moves the focus from one finding on the page to the next or the one before. */
export function walkReports(by: 1 | -1): void {
  const reports = [...document.querySelectorAll(".report")];
  const here = reports.findIndex((report) => report.contains(document.activeElement));
  reports[here < 0 ? 0 : here + by]?.querySelector<HTMLElement>(".report-actions > *")?.focus();
}
