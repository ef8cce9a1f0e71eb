import { useMemo } from "preact/hooks";
import { textWidths } from "../browser/text-width";
import { LoadedPart } from "../controls/load-state";
import type { Loaded } from "../data/use-load";
import { SearchBox } from "../explore/stage-controls";
import { useView } from "../state/use-view";
import type { View } from "../state/view";
import { pathForms } from "../text/function-names";
import { formatCount, formatValue } from "../text/quantity";
import { entryOf, type Test, type Tests, type TestSide } from "./answers";
import { Bar, largest, Relative } from "./figures";
import { openingTest, titleOf } from "./places";
import { submittedAt } from "./runs";
import { Table, type Column } from "./table";

// The measures that say most about speed, in that order.
const TELLING = [/^metric:execution_time$/, /^counter:(cpu-)?cycles\b/, /^counter:(cpu|task)-clock\b/];
const NAME_WIDTH = 300;

const textWidth = textWidths(12);

/** A metric of the report, or a counter of the profiles. */
interface Measure {
  id: string;
  name: string;
  unit: string;
  /** The geometric mean of target over base. */
  overall: number | undefined;
  /** `exact` is for a tooltip. */
  of: (side: TestSide | null) => { value: number; exact: string } | undefined;
}

/** The first is the one to sort by: of those that tell about speed, the one that most tests have. */
function measuresOf({ metrics, counters, overall, tests }: Tests): Measure[] {
  const ofMetric = (name: string): Measure => ({
    id: `metric:${name}`,
    name,
    unit: "",
    overall: entryOf(overall.metrics, name),
    of(side) {
      const { value, samples = 1 } = entryOf(side?.metrics, name) ?? {};
      if (value !== undefined) return { value, exact: `${value}${samples > 1 ? `, the median of ${samples}` : ""}` };
    },
  });
  const ofCounter = (name: string, unit: string): Measure => ({
    id: `counter:${name}`,
    name,
    unit,
    overall: entryOf(overall.counters, name),
    of(side) {
      const total = entryOf(side?.counters, name);
      if (total !== undefined) return { value: Number(total), exact: BigInt(total).toLocaleString("en") };
    },
  });
  const all = [...metrics.map(ofMetric), ...counters.map(({ name, unit }) => ofCounter(name, unit))];
  const reach = ({ of }: Measure) => tests.filter(({ target }) => of(target)).length;
  const telling = TELLING.flatMap((pattern) => all.filter(({ id }) => pattern.test(id)));
  return [...new Set([...telling.sort((a, b) => reach(b) - reach(a)), ...all])];
}

function valueColumn({ id, name, unit, of }: Measure, tests: Test[]): Column<Test> {
  const most = largest(tests.map(({ target }) => of(target)?.value ?? 0));
  return {
    id,
    title: titleOf(name),
    width: Math.min(200, Math.max(104, textWidth(name) + 28)),
    rank: ({ target }) => of(target)?.value ?? null,
    cell({ target }) {
      const figure = of(target);
      return (
        figure && (
          <Bar length={figure.value / most} hint={figure.exact}>
            {formatValue(figure.value, unit)}
          </Bar>
        )
      );
    },
  };
}

function changeColumn({ id, name, unit, of }: Measure): Column<Test> {
  return {
    id,
    title: titleOf(name),
    hint: `Sort by the change of ${name}, in either direction`,
    width: 180,
    // Twice as much and half as much are as large a change.
    rank(test) {
      const [base, target] = [of(test.base), of(test.target)];
      return base && target ? Math.abs(Math.log(Math.abs(target.value / base.value))) || 0 : null;
    },
    cell(test) {
      const [base, target] = [of(test.base), of(test.target)];
      if (!base && !target) return null;
      return (
        <div class="change-cell" title={`${base?.exact ?? "None"} → ${target?.exact ?? "none"}`}>
          <span class="clip">
            <span class="muted">{base ? formatValue(base.value, unit) : "–"} → </span>
            {target ? formatValue(target.value, unit) : "–"}
          </span>
          {base && target && <Relative base={base.value} target={target.value} />}
        </div>
      );
    },
  };
}

/** The tests of a run, or of two. */
export function TestsView({ loaded }: { loaded: Loaded<Tests> }) {
  return (
    <main class="tests">
      <section class="panel" aria-label="Tests">
        <header>
          <span class="grow muted">{loaded.value && summaryOf(loaded.value)}</span>
          <SearchBox label="Search tests" />
        </header>
        <LoadedPart loaded={loaded}>{(tests) => <TestTable tests={tests} />}</LoadedPart>
      </section>
    </main>
  );
}

function summaryOf({ base, target, tests }: Tests): string {
  if (!base)
    return `${formatCount(target.tests, "test")} with ${formatCount(target.profiles, "profile")}, submitted ${submittedAt(target)}.`;
  const shared = tests.filter((test) => test.base && test.target).length;
  return `The runs have ${formatCount(shared, "test")} in common. Each overall change is a geometric mean, and none is tested for noise.`;
}

function TestTable({ tests }: { tests: Tests }) {
  const { view } = useView();
  const isComparing = tests.base !== null;
  const measures = useMemo(() => measuresOf(tests), [tests]);
  const columns = useMemo(
    () => measures.map((measure) => (isComparing ? changeColumn(measure) : valueColumn(measure, tests.tests))),
    [measures],
  );

  // The profile opens on the counter that the tests are sorted by, and on one side if only that has a profile.
  function linkOf({ name, base, target }: Test): Partial<View> | null {
    const counter = /^counter:(.*)/s.exec(view.order)?.[1] ?? "";
    const to = {
      ...openingTest(name),
      counter: [base, target].some((side) => entryOf(side?.counters, counter)) ? counter : "",
    };
    if (target?.profile) return base?.profile ? to : { ...to, base: "" };
    return base?.profile ? { ...to, run: view.base, base: "" } : null;
  }
  function badgeOf({ base, target }: Test) {
    const error = base?.error ?? target?.error;
    if (error !== undefined) return { text: "unreadable profile", hint: error };
    if (isComparing && !(base && target)) return { text: base ? "only in the base" : "only in the target" };
    if (!base?.profile && !target?.profile) return { text: "no profile" };
    return isComparing && !(base?.profile && target?.profile) ? { text: "one profile" } : null;
  }
  const overall = measures.filter((measure) => measure.overall !== undefined);
  return (
    <>
      {overall.length > 0 && (
        <div class="saving overall" role="group" aria-label="Overall">
          {overall.map(({ id, name, overall }) => (
            <div key={id} title={`${name}: the geometric mean over the tests that have it in both runs`}>
              <span class="muted clip">{titleOf(name)}</span>
              <Relative base={1} target={overall!} />
            </div>
          ))}
        </div>
      )}
      <Table
        heading="Tests"
        rows={tests.tests}
        columns={columns}
        nameWidth={NAME_WIDTH}
        usualOrder={measures.at(0)?.id ?? "name"}
        formsOf={pathForms}
        linkOf={linkOf}
        badgeOf={badgeOf}
      />
    </>
  );
}
