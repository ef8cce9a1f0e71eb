// A selection, function or category over time, with its deploys and a metric drawn over it.
import { useMemo, useState } from "preact/hooks";
import { Link, Picker, type Option } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import type { Metric, MetricTimeline, Timeline } from "../data/answers";
import { withLabel } from "../data/selector";
import { NO_VALUE, type Store, type Subject } from "../data/source";
import type { Loaded } from "../data/use-load";
import { splittingLabels, useAnswer, type Question } from "../explore/context";
import { fixedRange, isLive } from "../state/range";
import { useView } from "../state/use-view";
import { formatCount } from "../text/quantity";
import { Chart } from "./chart";
import { findDeploys, VERSION_LABEL, type Deploy } from "./deploys";
import type { Line } from "./plot";
import { liveSpan } from "./scales";
import { NAMED_LINES, overlayOf, seriesOf } from "./series";
import "./timeline.css";

export interface HistoryData {
  timeline: Timeline;
  split: string;
  isLive: boolean;
  deploys: Deploy[];
  metrics: Metric[];
  overlay: MetricTimeline | null;
}

export function useHistory(question: Question, store: Store, subject: Subject, split: string): Loaded<HistoryData> {
  const { metric } = useView().view;
  const { selection, scope, labels } = question;
  const hasVersions = labels.some(({ name, value_count }) => name === VERSION_LABEL && value_count !== 1);
  return useAnswer(question, [subject, split, metric], async (signal) => {
    const [timeline, versions, metrics] = await Promise.all([
      store.timeline(selection, subject, split, signal),
      hasVersions ? store.timeline({ ...scope, type: selection.type }, {}, VERSION_LABEL, signal) : null,
      store.metrics(scope, signal),
    ]);
    const overlay = metric ? await store.metricTimeline(scope, metric, timeline.step, signal) : null;
    return {
      timeline,
      split,
      isLive: isLive(question.asked),
      deploys: versions ? findDeploys(versions) : [],
      metrics,
      overlay,
    };
  });
}

interface Props {
  label: string;
  loaded: Loaded<HistoryData>;
  asShare?: boolean;
}

export function History({ loaded, ...rest }: Props) {
  return (
    <div class="history">
      <LoadedPart loaded={loaded}>{(history) => <Drawn history={history} {...rest} />}</LoadedPart>
    </div>
  );
}

function Drawn({ label, history, asShare = false }: Omit<Props, "loaded"> & { history: HistoryData }) {
  const { update } = useView();
  const [lit, setLit] = useState("");
  const parts = useMemo(() => {
    const { timeline, split, overlay, deploys } = history;
    const series = seriesOf(timeline, split, asShare);
    const firsts = series.lines.flatMap(({ points }) => points.slice(0, 1)).sort((a, b) => a.time - b.time);
    return {
      series,
      deploys,
      overlay: overlay && overlayOf(overlay),
      span: history.isLive ? liveSpan(timeline, firsts) : timeline,
    };
  }, [history, asShare]);
  return (
    <>
      <Chart label={label} {...parts} lit={lit} onSelect={(span) => update(fixedRange(span))} />
      {history.split && <Legend split={history.split} lines={parts.series.lines} onLight={setLit} />}
      {history.overlay?.points.length === 0 && (
        <p class="chart-legend muted">There is no {history.overlay.name} for this selection.</p>
      )}
    </>
  );
}

function Legend({ split, lines, onLight }: { split: string; lines: Line[]; onLight: (name: string) => void }) {
  const { view } = useView();
  return (
    <div class="chart-legend" role="group" aria-label={`By ${split}, highest first`} onPointerLeave={() => onLight("")}>
      {lines.slice(0, NAMED_LINES).map(({ name, colour }) => (
        <span key={name} onPointerEnter={() => onLight(name)} onClick={() => onLight("")}>
          <Link
            title={`Only ${split} ${name}`}
            to={{ query: withLabel(view.query, split, name === NO_VALUE ? "" : name) }}
          >
            <i class="swatch" style={{ background: colour }} /> <span class="clip">{name}</span>
          </Link>
        </span>
      ))}
      {lines.length > NAMED_LINES && (
        <span class="muted">and {formatCount(lines.length - NAMED_LINES, "lower line")} in grey</span>
      )}
    </div>
  );
}

export function SplitPicker({ question }: { question: Question }) {
  const { view, update } = useView();
  const options = splittingLabels(question).map((name): Option => [name, `Split by ${name}`]);
  if (options.length === 0 && !view.split) return null;
  return (
    <Picker
      quiet
      label="Split by"
      value={view.split}
      options={[["", "No split"], ...options]}
      onChange={(split) => update({ split })}
    />
  );
}

export function OverlayPicker({ history }: { history: HistoryData | null }) {
  const { view, update } = useView();
  const options = history?.metrics.map(({ name }): Option => [name, `With ${name}`]) ?? [];
  if (options.length === 0 && !view.metric) return null;
  return (
    <Picker
      quiet
      label="Metric"
      value={view.metric}
      options={[["", "No metric"], ...options]}
      onChange={(metric) => update({ metric })}
    />
  );
}
