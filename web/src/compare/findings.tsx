import { useState } from "preact/hooks";
import { Link } from "../controls/choices";
import { Section } from "../function/section";
import { useView } from "../state/use-view";
import { formatPercent, formatRelative, formatScaled, formatSigned } from "../text/change";
import { displayName } from "../text/function-names";
import { scaledOf, showsSplit, splitScaledOf, type Change, type Finding, type Report } from "./answers";

const FIRST_ROWS = 8;
const HINTS = 3;
const MOST_NAMED_BELOW = 3;
// As in src/report/comparison_text.cc: if no smaller change could be seen, there are too few samples to say that there is none.
const TOO_COARSE = 0.2;

export type OnHover = (names: Set<string> | null) => void;

function direction({ significant, delta }: Change): string {
  return !significant ? "unsure" : delta > 0 ? "up" : "down";
}

/** Such as "−42% ± 3.0%". */
export function Relative({ change }: { change: Change }) {
  const { base, target, interval } = change;
  return (
    <span class={`relative ${direction(change)}`} title="With its 95% interval">
      {formatRelative(base, target)}
      {base !== 0 && target !== 0 && <small> ± {formatPercent((interval[1] - interval[0]) / 2 / base)}</small>}
    </span>
  );
}

function NoChange({ report: { findings, total, usual_total } }: { report: Report }) {
  const heaviest = [...findings].sort((a, b) => Math.abs(b.base) - Math.abs(a.base)).at(0);
  if (!heaviest?.base) {
    const { base, least_detectable } = usual_total ?? total;
    const percent = base === 0 ? 0 : Math.ceil((100 * least_detectable) / Math.abs(base));
    return (
      <p class="section-note answer">
        <strong>Too few samples</strong> to compare any function.{" "}
        {percent > 0 && `The smallest change that could be seen, in the total, is ${percent}%.`}
      </p>
    );
  }
  const least = heaviest.least_detectable / Math.abs(heaviest.base);
  return (
    <p class="section-note answer">
      <strong>{least > TOO_COARSE ? "Too few samples." : "No measurable change."}</strong> The smallest change that
      could be seen, even in {displayName(heaviest.function)}, is {Math.ceil(100 * least)}%.
    </p>
  );
}

export function Findings({ report, onHover }: { report: Report; onHover: OnHover }) {
  const [showsAll, setShowsAll] = useState(false);
  const sure = report.findings.filter(({ significant }) => significant);
  // With nothing certain, the largest differences still tell where to look.
  const rows = sure.length > 0 ? sure : report.findings.filter(({ delta }) => delta !== 0).slice(0, HINTS);
  const shown = showsAll ? rows : rows.slice(0, FIRST_ROWS);
  const reach = Math.max(...shown.flatMap(({ interval }) => interval.map(Math.abs)));
  return (
    <Section title="What changed">
      {sure.length === 0 && <NoChange report={report} />}
      {shown.map((finding) => (
        <Row key={finding.function} {...{ finding, report, reach, onHover }} />
      ))}
      {shown.length < rows.length && (
        <button class="link section-note" onClick={() => setShowsAll(true)}>
          Show {rows.length - shown.length} smaller ones
        </button>
      )}
      {report.provisional && sure.length > 0 && (
        <p class="section-note">
          Provisional: with so few runs, only the chance of sampling is allowed for. Five or more on each side show how
          much runs differ.
        </p>
      )}
    </Section>
  );
}

function Row({
  finding,
  report,
  reach,
  onHover,
}: {
  finding: Finding;
  report: Report;
  reach: number;
  onHover: OnHover;
}) {
  const { view } = useView();
  const { function: name, through, split, base, target, delta, interval } = finding;
  const [scaled, splitScaled] = [scaledOf(report), splitScaledOf(report)];
  const span = (from: number, to: number) => ({
    left: `${50 + (50 * Math.min(from, to)) / reach}%`,
    width: `${(50 * Math.abs(to - from)) / reach}%`,
  });
  const below =
    through.slice(0, MOST_NAMED_BELOW).map(displayName).join(", ") + (through.length > MOST_NAMED_BELOW ? ", …" : "");
  return (
    <div onPointerEnter={() => onHover(new Set([name]))} onPointerLeave={() => onHover(null)}>
      <Link
        class={`finding ${direction(finding)}`}
        title={name}
        current={view.function === name}
        to={{ function: view.function === name ? "" : name }}
      >
        <strong class="clip">{displayName(name)}</strong>
        <strong class="number">{formatSigned(delta, scaled)}</strong>
        <span class="range" aria-hidden="true">
          <i style={span(0, delta)} />
          <b style={span(...interval)} />
        </span>
        <span class="muted clip">
          {formatScaled(base, scaled)} → {formatScaled(target, scaled)}
          {!finding.significant && ", may be chance"}
        </span>
        <Relative change={finding} />
        {below && <span class="muted clip detail">Through {below}</span>}
        {split && showsSplit(report) && (
          <span class="muted clip detail">
            Calls {formatSigned(split.calls, splitScaled)} · cost per call {formatSigned(split.per_call, splitScaled)}
          </span>
        )}
      </Link>
    </div>
  );
}
