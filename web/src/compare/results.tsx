import { useState } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { Link } from "../controls/choices";
import { LoadNotice } from "../controls/load-state";
import { Warnings } from "../controls/notices";
import { excluding } from "../data/selector";
import { useLoad, type Loaded } from "../data/use-load";
import { EmptyState } from "../page/empty-state";
import { useView } from "../state/use-view";
import { formatRelative, formatScaled, formatSigned, scalePhrase } from "../text/change";
import { formatCount } from "../text/quantity";
import { typeTitle } from "../text/type-names";
import {
  scaledOf,
  showsSplit,
  SIDES,
  splitScaledOf,
  volumeOf,
  type Change,
  type Report,
  type SideSummary,
} from "./answers";
import { BillPanel } from "./bill";
import "./compare.css";
import { Findings, Relative } from "./findings";
import { GraphPanel } from "./graph";
import { ListingPanel } from "./listing";
import { MatchesSection } from "./matches";
import type { CompareSource } from "./source";

export function useReport(source: CompareSource | null): Loaded<Report | null> {
  return useLoad(source && [source.key], async (signal) => source?.report(signal) ?? null, { tick: source?.tick });
}

/** An exported comparison, which has nothing to choose. */
export function FixedComparison({ source }: { source: CompareSource }) {
  return <Results source={source} report={useReport(source)} />;
}

export function Results({ source, report: loaded }: { source: CompareSource; report: Loaded<Report | null> }) {
  const { view, update } = useView();
  const [hovered, setHovered] = useState<Set<string> | null>(null);
  useKeys({ Escape: () => update(view.function ? { function: "" } : { zoom: "" }) });
  const report = loaded.value;
  // The last comparison must not stand under sides that have none.
  if (loaded.error !== null) return <NoComparison reason={loaded.error} onRetry={loaded.refresh} />;
  const bill = report?.bill && <BillPanel bill={report.bill} busy={loaded.loading} onHover={setHovered} />;
  const warnings = <Warnings warnings={report?.warnings} />;
  if (report?.bill?.empty_side) {
    return (
      <>
        {warnings}
        <main>{bill}</main>
      </>
    );
  }
  return (
    <>
      <LoadNotice loaded={loaded} />
      {warnings}
      <main class={["comparison", bill && "with-bill", view.function && "with-listing"].filter(Boolean).join(" ")}>
        {bill}
        <section class="panel verdict" aria-label="Findings" aria-busy={loaded.loading && report !== null}>
          {report ? (
            <>
              <Headline report={report} />
              <div class="scrolls">
                <Findings report={report} onHover={setHovered} />
                <MatchesSection matches={report.matches} canChange={source.download !== null} onHover={setHovered} />
              </div>
            </>
          ) : (
            <p class="placeholder">Comparing…</p>
          )}
        </section>
        <GraphPanel source={source} hovered={hovered} />
        {view.function && report && <ListingPanel source={source} report={report} name={view.function} />}
      </main>
    </>
  );
}

function sidePhrase({ runs, kind_of_run, profiles }: SideSummary): string {
  return (kind_of_run === "run" ? "" : `${formatCount(profiles, "profile")} of `) + formatCount(runs, kind_of_run);
}

function Headline({ report }: { report: Report }) {
  const { base, target, scale } = report;
  const total = report.usual_total ?? report.total;
  // The work is that of all runs, odd ones included, so its parts must be too.
  const parts = report.total.split;
  const [scaled, split] = [scaledOf(report), splitScaledOf(report)];
  const isPlainSum = scale === "raw" && base.kind_of_run !== "run";
  const hasTotal = scale !== "share" || total.interval[0] !== total.interval[1];
  const both = (change: Change) => `${formatScaled(change.base, scaled)} → ${formatScaled(change.target, scaled)}`;
  const odd = SIDES.flatMap((side) => report[side].odd_runs.map((name) => `${name} of the ${side}`));
  return (
    <header>
      <h2>
        {typeTitle(report.type)} <span class="muted">{isPlainSum ? "in all" : scalePhrase(scaled)}</span>
      </h2>
      {hasTotal && (
        <p class="total">
          <strong>{both(total)}</strong> <Relative change={total} />{" "}
          {!total.significant && <span class="muted">may be chance</span>}
        </p>
      )}
      <p>
        {sidePhrase(base)} against {sidePhrase(target)}. {parts && !showsSplit(report) && "Both did as much work."}
      </p>
      {odd.length > 0 && (
        <p>
          Unlike the rest, and left out here: <b>{odd.join("; ")}</b>. The graph has all
          {hasTotal && `, which makes ${both(report.total)}`}. <LeaveOut report={report} />
        </p>
      )}
      {parts && showsSplit(report) && (
        <p>
          {odd.length > 0 ? "In all, the" : "The"} work {scalePhrase(split)} changed by{" "}
          {formatRelative(volumeOf(base), volumeOf(target))}. That gave <b>{formatSigned(parts.calls, split)}</b>, and
          the cost of each call <b>{formatSigned(parts.per_call, split)}</b>.
        </p>
      )}
    </header>
  );
}

/** Only single nodes can be put into a selector. */
function LeaveOut({ report }: { report: Report }) {
  const { view } = useView();
  const without = (query: string, { odd_runs }: SideSummary) =>
    odd_runs.reduce((text, run) => excluding(text, run.split("=")[0], run.slice(run.indexOf("=") + 1)), query);
  const areNodes = SIDES.every((side) => report[side].odd_runs.length === 0 || report[side].kind_of_run === "node");
  const to = { base: without(view.base || view.query, report.base), query: without(view.query, report.target) };
  return areNodes && view.page === "compare" ? (
    <Link class="link" to={to}>
      Leave out everywhere
    </Link>
  ) : null;
}

function NoComparison({ reason, onRetry }: { reason: string; onRetry: () => void }) {
  const { view } = useView();
  const isNarrowed = [view.focus, ...view.root, ...view.drop, ...view.hide, ...view.same, ...view.apart].some(Boolean);
  return (
    <main>
      <EmptyState title="These cannot be compared">
        <p role="alert">{reason.replace(/^./, (letter) => letter.toUpperCase())}</p>
        <div class="remedies">
          {reason.includes("switch matching off") && (
            <Link class="control" to={{ verbatim: true }}>
              Compare them all the same
            </Link>
          )}
          {view.scale && (
            <Link class="control" to={{ scale: "", work: "" }}>
              Use the usual scale
            </Link>
          )}
          {isNarrowed && (
            <Link class="control" to={{ focus: "", root: [], drop: [], hide: [], same: [], apart: [] }}>
              Clear the filters and overrides
            </Link>
          )}
          <button class="control" onClick={onRetry}>
            Try again
          </button>
        </div>
      </EmptyState>
    </main>
  );
}
