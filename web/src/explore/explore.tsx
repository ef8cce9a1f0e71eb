import { useEffect, useState } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { Link } from "../controls/choices";
import { LoadNotice } from "../controls/load-state";
import { Warnings } from "../controls/notices";
import type { Top } from "../data/answers";
import { originOf, serviceOf, wholeServices } from "../data/selector";
import type { DataSource } from "../data/source";
import { FunctionPanel } from "../function/function-panel";
import { Waiting } from "../overview/waiting";
import { EmptyState } from "../page/empty-state";
import { requestOf } from "../request/ids";
import { RequestNotice } from "../request/request-notice";
import { isLive, presetRange } from "../state/range";
import { useView } from "../state/use-view";
import { DEFAULT_VIEW, exploring } from "../state/view";
import { TopPanel } from "../table/top-panel";
import { typeTitle } from "../text/type-names";
import { useAnswer, type Question } from "./context";
import "./explore.css";
import { QueryBar } from "./query-bar";
import { Stage } from "./stage";
import { SummaryPanel } from "./summary-panel";
import { useQuestion } from "./use-question";

// In milliseconds.
const WAITING_DELAY = 2000;

export function Explore({ source }: { source: DataSource }) {
  const { view } = useView();
  const { loaded, question, awaitsService } = useQuestion(source, { waitingDelay: WAITING_DELAY });

  const title = [source.title || serviceOf(view.query), typeTitle(question?.selection.type ?? ""), "Ingle"];
  useEffect(() => void (document.title = title.filter(Boolean).join(" · ")), title);

  return (
    <>
      <QueryBar source={source} question={question} />
      <LoadNotice loaded={loaded} />
      {!question || awaitsService ? (
        <main>{loaded.error === null && <p class="placeholder">Loading profiles…</p>}</main>
      ) : question.types.length === 0 ? (
        <NoProfiles question={question} />
      ) : (
        <Panels question={question} isBusy={loaded.loading} />
      )}
    </>
  );
}

function Panels({ question, isBusy }: { question: Question; isBusy: boolean }) {
  const { view, update } = useView();
  const { source, selection } = question;
  const top = useAnswer(question, null, async (signal) => {
    await afterPaint();
    return { ...(await source.top(selection, { group: "function", limit: 0 }, signal)), loadedType: selection.type };
  });
  const [hovered, setHovered] = useState<Set<string> | null>(null);
  const request = source.store && requestOf(selection.query);
  const hasPanel = view.function !== "" || view.category !== "";
  useKeys({ Escape: () => update(hasPanel ? { function: "", category: "" } : { zoom: "", callers: "", callees: "" }) });

  if (source.store && top.value?.profiles === 0 && !top.loading)
    return <NoProfiles question={question} top={top.value} />;
  return (
    <>
      {request && <RequestNotice question={question} request={request} />}
      <Warnings warnings={top.value?.warnings} />
      <main class={hasPanel ? "panels with-panel" : "panels"} aria-busy={isBusy}>
        <SummaryPanel question={question} top={top.value} type={top.value?.loadedType ?? selection.type} />
        <Stage question={question} top={top.value} hovered={hovered} />
        <TopPanel question={question} functions={top} onHover={setHovered} />
        {hasPanel && <FunctionPanel question={question} top={top} />}
      </main>
    </>
  );
}

/** A file's table is computed in this thread, and the graph should not wait for that. */
function afterPaint(): Promise<void> {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

function NoProfiles({ question, top }: { question: Question; top?: Top }) {
  const { view } = useView();
  const { source, services, asked } = question;
  if (source.store && services.length === 0 && isLive(asked) && !view.query) return <Waiting store={source.store} />;
  const wide = wholeServices(view.query);
  return (
    <main>
      <EmptyState title="No profiles match">
        <p>{top?.warnings.at(0) ?? "Nothing is stored for this selector in the chosen time."}</p>
        <div class="remedies">
          {wide !== view.query && (
            <Link class="control" to={{ query: wide }}>
              Clear the label filters
            </Link>
          )}
          {view.type && (
            <Link class="control" to={{ type: "" }}>
              Show another type
            </Link>
          )}
          {!originOf(view.query) && view.from !== "now-7d" && (
            <Link class="control" to={presetRange("7d")}>
              Look at the last 7 days
            </Link>
          )}
          <Link class="control" to={{ ...exploring("", DEFAULT_VIEW), page: "overview" }}>
            See all services
          </Link>
        </div>
      </EmptyState>
    </main>
  );
}
