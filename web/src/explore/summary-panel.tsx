import { Link } from "../controls/choices";
import type { Summary, Top } from "../data/answers";
import { requestOf } from "../request/ids";
import { useView } from "../state/use-view";
import { formatCost, formatValue, shareOf } from "../text/quantity";
import { categoryTitle, typeTitle } from "../text/type-names";
import { History, OverlayPicker, SplitPicker, useHistory } from "../timeline/history";
import type { Store } from "../data/source";
import type { Question } from "./context";

interface Props {
  question: Question;
  top: Top | null;
  /** That of `top`, which lags behind the question while it loads. */
  type: string;
}

/** How much there is in all, of which kinds of work, and for stored profiles, when. No profile says when a request ran. */
export function SummaryPanel({ question, top, type }: Props) {
  const { store } = question.source;
  return (
    <section class="panel summary-panel">
      {store && !requestOf(question.scope.query) ? (
        <OverTime question={question} top={top} type={type} store={store} />
      ) : (
        <header>
          <Headline top={top} type={type} />
        </header>
      )}
    </section>
  );
}

function OverTime({ question, top, type, store }: Props & { store: Store }) {
  const { view } = useView();
  const history = useHistory(question, store, {}, view.split);
  return (
    <>
      <header>
        <Headline top={top} type={type} />
        <SplitPicker question={question} />
        <OverlayPicker history={history.value} />
      </header>
      <History label="Timeline" loaded={history} />
    </>
  );
}

function amountNote(summary: Summary): string {
  if (summary.work) return "per operation";
  if (typeof summary.rate === "number") return `on average, ${formatValue(summary.total, summary.unit)} in all`;
  if (summary.kind === "counter" || summary.processes === undefined) return "in all";
  return summary.snapshots ? "in one snapshot of each process" : "on average";
}

function Headline({ top, type }: Omit<Props, "question">) {
  return (
    <>
      <div class="headline-group">
        <h2>{typeTitle(type)}</h2>
        {top && <strong class="headline">{formatCost(top.total, top)}</strong>}
        {top && <span class="muted">{amountNote(top)}</span>}
      </div>
      <div class="categories grow">{top?.unit !== "bytes" && top && <Categories top={top} />}</div>
    </>
  );
}

function Categories({ top }: { top: Top }) {
  const { view } = useView();
  return (
    <>
      {top.categories
        .filter(({ total }) => total !== 0)
        .map(({ name, total }) => (
          <Link
            key={name}
            class="category"
            title={formatCost(total, top)}
            current={view.category === name}
            to={{ category: view.category === name ? "" : name, function: "" }}
          >
            {categoryTitle(name)} <b>{shareOf(total, top)}</b>
          </Link>
        ))}
    </>
  );
}
