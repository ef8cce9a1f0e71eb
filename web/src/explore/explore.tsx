import { useEffect, useMemo, useState } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { Link } from "../controls/choices";
import { LoadNotice } from "../controls/load-state";
import type { Top } from "../data/answers";
import { originOf, serviceOf, serviceQuery, wholeServices } from "../data/selector";
import type { DataSource } from "../data/source";
import { useLoad } from "../data/use-load";
import { FunctionPanel } from "../function/function-panel";
import { Waiting } from "../overview/waiting";
import { EmptyState } from "../page/empty-state";
import { requestOf } from "../request/ids";
import { RequestNotice } from "../request/request-notice";
import { isLive, presetRange, refreshDelay } from "../state/range";
import { useView } from "../state/use-view";
import { DEFAULT_VIEW, exploring } from "../state/view";
import { TopPanel } from "../table/top-panel";
import { typeTitle } from "../text/type-names";
import { loadContext, questionOf, useAnswer, type Context, type Question } from "./context";
import "./explore.css";
import { QueryBar } from "./query-bar";
import { Stage } from "./stage";
import { SummaryPanel } from "./summary-panel";

// In milliseconds.
const WAITING_DELAY = 2000;

function nextDelay({ source, asked, scope, types }: Context): number | null {
  if (!source.store || !isLive(asked)) return null;
  return types.length > 0 ? refreshDelay(Number(scope.to) - Number(scope.from)) : WAITING_DELAY;
}

export function Explore({ source }: { source: DataSource }) {
  const { view, update } = useView();
  const asked = { query: view.query, from: view.from, to: view.to };
  const loaded = useLoad(asked, (signal) => loadContext(source, asked, signal), {
    nextDelay: (context) => (view.paused ? null : nextDelay(context)),
    tick: view.paused,
  });
  const context = loaded.value;
  const question = useMemo(() => context && questionOf(context, view), [context, view]);

  // Once in the URL, the default service cannot change under the user when another one appears.
  const defaultService = context?.asked.query === "" ? context.services.at(0)?.name : undefined;
  useEffect(() => {
    if (defaultService !== undefined && !view.query) update({ query: serviceQuery(defaultService) }, "replace");
  }, [defaultService, view.query]);

  const title = [source.title || serviceOf(view.query), typeTitle(question?.selection.type ?? ""), "Ingle"];
  useEffect(() => void (document.title = title.filter(Boolean).join(" · ")), title);

  return (
    <>
      <QueryBar source={source} question={question} />
      <LoadNotice loaded={loaded} />
      {!question || defaultService !== undefined ? (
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
      {top.value?.warnings.map((warning) => (
        <div key={warning} class="notice" role="status">
          {warning}
        </div>
      ))}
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
