import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Link } from "../controls/choices";
import type { Timeline, Top } from "../data/answers";
import { serviceQuery } from "../data/selector";
import type { DataSource, Store } from "../data/source";
import { useLoad } from "../data/use-load";
import { inspecting } from "../explore/actions";
import { defaultType } from "../explore/context";
import { isLive } from "../state/range";
import { useView } from "../state/use-view";
import { exploring, type View } from "../state/view";
import { displayName } from "../text/function-names";
import { formatCount, formatLevel, shareOf } from "../text/quantity";
import { typeTitle } from "../text/type-names";
import { pathsOf } from "../timeline/plot";
import { liveSpan } from "../timeline/scales";
import type { Fleet, Level, ServiceRow } from "./fleet";

const TOP_FUNCTIONS = 3;
const SPARK = { width: 200, height: 44 };

interface Props {
  service: ServiceRow;
  fleet: Fleet;
  source: DataSource;
  store: Store;
  /** How many are open. */
  findings: number;
}

function useInSight(ref: RefObject<HTMLElement | null>): boolean {
  const [isInSight, setInSight] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setInSight(entries.at(-1)!.isIntersecting));
    observer.observe(ref.current!);
    return () => observer.disconnect();
  }, []);
  return isInSight;
}

/** Its chart and functions are loaded only while it is in sight. */
export function ServiceLine({ service, fleet, source, store, findings }: Props) {
  const { view } = useView();
  const element = useRef<HTMLDivElement>(null);
  const isInSight = useInSight(element);
  const scope = { query: serviceQuery(service.name), from: view.from, to: view.to };
  const last = useRef<{ type: string; timeline: Timeline; top: Top } | null>(null);
  const load = async (signal: AbortSignal) => {
    if (!isInSight) return last.current;
    const selection = { ...scope, type: defaultType(await source.types(scope, signal)) };
    const [timeline, top] = await Promise.all([
      store.timeline(selection, {}, "", signal),
      source.top(selection, { group: "function", limit: TOP_FUNCTIONS }, signal),
    ]);
    return { type: selection.type, timeline, top };
  };
  const { value: details, error } = useLoad([scope, isInSight], load, { tick: fleet });
  last.current = details;

  const to = exploring(scope.query, view);
  const level = (of: Level | undefined) => (
    <span class="number level">
      {of ? <Link to={{ ...to, type: of.type === "cpu" ? "" : of.type }}>{formatLevel(of.level, of)}</Link> : "–"}
    </span>
  );
  return (
    <div ref={element} class="service-line">
      <div class="service-title">
        <Link class="service-name" to={to}>
          <strong class="clip" title={service.name}>
            {service.name}
          </strong>
          <span class="muted">{formatCount(service.processes, "process", "processes")}</span>
        </Link>
        {findings > 0 && (
          <Link class="badge" to={{ ...to, page: "findings" }}>
            {formatCount(findings, "finding")}
          </Link>
        )}
      </div>
      {level(service.cpu)}
      {level(service.memory)}
      <Link class="spark" title={details ? typeTitle(details.type) : ""} to={to}>
        {details ? (
          <Sparkline timeline={details.timeline} isAlone={fleet.services.length === 1} />
        ) : (
          error === null && <div class="skeleton" />
        )}
      </Link>
      <div class="top-functions">
        {error === null ? details && <TopFunctions top={details.top} to={to} /> : <span class="problem">{error}</span>}
      </div>
    </div>
  );
}

/** Next to others it shows the whole range, so that times line up from row to row. */
function Sparkline({ timeline, isAlone }: { timeline: Timeline; isAlone: boolean }) {
  const points = timeline.series.at(0)?.points ?? [];
  const { from, to } = isLive(useView().view) && isAlone ? liveSpan(timeline, points) : timeline;
  const high = Math.max(...points.map(({ value }) => value)) || 1;
  const { line, area } = pathsOf(points, timeline.step, {
    x: (time) => (SPARK.width * (time - from)) / (to - from),
    y: (value) => SPARK.height - (SPARK.height - 4) * (value / high),
  });
  return (
    <svg role="img" aria-label="Sparkline" viewBox={`0 0 ${SPARK.width} ${SPARK.height}`} preserveAspectRatio="none">
      <path class="area" d={area} />
      <path class="curve" d={line} vector-effect="non-scaling-stroke" />
    </svg>
  );
}

function TopFunctions({ top, to }: { top: Top; to: View }) {
  return (
    <>
      {top.functions
        .filter(({ self }) => self !== 0)
        .map(({ name, self }) => (
          <Link key={name} title={name} to={{ ...to, ...inspecting(name) }}>
            <span class="number muted">{shareOf(self, top)}</span> <span class="clip">{displayName(name)}</span>
          </Link>
        ))}
    </>
  );
}
