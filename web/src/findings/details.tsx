// What a finding opens into.
import { useMemo } from "preact/hooks";
import { Link, Segments } from "../controls/choices";
import type { Span } from "../data/answers";
import { formatSelector, serviceQuery } from "../data/selector";
import { inspecting } from "../explore/actions";
import type { Question } from "../explore/context";
import { Section } from "../function/section";
import { SourceSection } from "../function/source";
import { fixedRange } from "../state/range";
import { useView, ViewContext } from "../state/use-view";
import { DEFAULT_VIEW, type View } from "../state/view";
import { displayName, shortPath } from "../text/function-names";
import { formatCount, formatLevel, levelUnit } from "../text/quantity";
import { Chart } from "../timeline/chart";
import { COLOURS, seriesOf } from "../timeline/series";
import type { Leak, LeakingProcess, Step } from "./answers";
import { extentOf, isOfWholeService, livesOf, processNames } from "./evidence";
import { formatMoment, leakAmount, subjectOf } from "./words";

const MOST_PROCESSES = COLOURS.length;

function exploringIn(query: string, found: Step | Leak, span: Span): View {
  const selection = { query, type: found.type, ...fixedRange(span) };
  return {
    ...DEFAULT_VIEW,
    page: "explore",
    ...selection,
    ...(isOfWholeService(found) ? {} : inspecting(found.function)),
  };
}

export function StepDetails({ step }: { step: Step }) {
  const { view, update } = useView();
  const { chart, deploy } = step;
  const hasShares = !isOfWholeService(step);
  const asShare = hasShares && view.values !== "level";
  const [series, span] = useMemo(() => {
    const timeline = { ...step, ...extentOf([chart.points]), step: chart.step };
    return [seriesOf({ ...timeline, series: [{ labels: {}, points: chart.points }] }, "", asShare), timeline] as const;
  }, [step, asShare]);
  const exploring = (time: Span) => exploringIn(serviceQuery(step.service), step, time);
  const controls = (
    <>
      <Link class="control small" to={exploring(span)}>
        Explore it
      </Link>
      {hasShares && (
        <Segments
          label="Values"
          value={asShare ? "" : "level"}
          options={[
            ["", "Share"],
            ["level", "Amount"],
          ]}
          onChange={(values) => update({ values }, "replace")}
        />
      )}
    </>
  );
  return (
    <Section title="Hour by hour" controls={controls}>
      <Chart
        label={`History of ${subjectOf(step)}`}
        {...{ series, span }}
        overlay={null}
        deploys={deploy ? [{ time: deploy.start, version: deploy.to }] : []}
        lit=""
        onSelect={(time) => update(exploring(time))}
      />
    </Section>
  );
}

function selectorOf({ labels }: LeakingProcess): string {
  const matchers = Object.entries(labels).map(([name, value]) => ({ name, operator: "=" as const, value }));
  return formatSelector({ origin: "", matchers });
}

export function LeakDetails({ leak, question }: { leak: Leak; question: Question }) {
  const { update } = useView();
  const processes = leak.processes.slice(0, MOST_PROCESSES);
  const names = processNames(processes);
  const [series, span] = useMemo(() => {
    const lines = processes.flatMap((process, index) =>
      livesOf(process).map((points) => ({ name: names[index], colour: COLOURS[index], points })),
    );
    const extent = extentOf(lines.map(({ points }) => points));
    const format = (value: number) => formatLevel(value, leak);
    return [{ lines, step: extent.step, format, unitOf: (value: number) => levelUnit(value, leak) }, extent] as const;
  }, [leak]);
  const isNew = leak.new_in_version && leak.from >= span.from;
  const others = leak.processes_affected - processes.length;
  return (
    <>
      <Section title="The least that it holds, in each process">
        <Chart
          label={`Growth of ${displayName(leak.function)}`}
          {...{ series, span }}
          overlay={null}
          deploys={isNew && leak.first_version ? [{ time: leak.from, version: leak.first_version }] : []}
          lit=""
          onSelect={(time) => update(exploringIn(serviceQuery(leak.service), leak, time))}
        />
      </Section>
      <div class="leak-parts">
        <Section title="Processes">
          <table class="listing">
            <thead>
              <tr>
                <th>Process</th>
                <th class="number">Each hour</th>
                <th class="number">So far</th>
                <th class="number">Restarts</th>
                <th class="number">Last seen</th>
              </tr>
            </thead>
            <tbody>
              {processes.map((process, index) => (
                <tr key={names[index]}>
                  <td>
                    <i class="swatch" style={{ background: COLOURS[index] }} />{" "}
                    <Link class="link" to={exploringIn(selectorOf(process), leak, process)}>
                      {names[index]}
                    </Link>
                  </td>
                  <td class="number">+{formatLevel(process.growth_per_hour, leak)}</td>
                  <td class="number">{leakAmount(process.held, leak)}</td>
                  <td class="number">{process.restarts.length}</td>
                  <td class="number muted">{formatMoment(process.to)}</td>
                </tr>
              ))}
            </tbody>
          </table>
          {others > 0 && <p class="section-note">And {formatCount(others, "more process", "more processes")}.</p>}
        </Section>
        <Stack leak={leak} />
      </div>
      {leak.line !== null && <LeakSource leak={leak} question={question} />}
    </>
  );
}

function Stack({ leak: { stack, file, line, function: leaking } }: { leak: Leak }) {
  const place = stack.lastIndexOf(leaking);
  return (
    <Section title="Stack, from its root">
      <ol class="leak-stack">
        {stack.map((name, index) => (
          <li key={index} class={index === place ? "guilty" : "muted"} title={name}>
            {displayName(name)}
            {index === place && file && <span> {shortPath(file) + (line ? `:${line}` : "")}</span>}
          </li>
        ))}
      </ol>
    </Section>
  );
}

/** Late in the life of one process. The links in it lead to Explore. */
function LeakSource({ leak, question }: { leak: Leak; question: Question }) {
  const { update, linkTo } = useView();
  const view = exploringIn(leak.evidence.query, leak, leak.evidence.target);
  const scope = useMemo(() => ({ query: view.query, from: view.from, to: view.to }), [view.query, view.from, view.to]);
  const elsewhere = {
    view,
    update: (change: Partial<View>) => update({ ...view, ...change }),
    linkTo: (change: Partial<View>) => linkTo({ ...view, ...change }),
  };
  return (
    <ViewContext.Provider value={elsewhere}>
      <SourceSection
        question={{ ...question, asked: scope, scope, selection: { ...scope, type: leak.type, at: "last" } }}
        name={leak.function}
      />
    </ViewContext.Provider>
  );
}
