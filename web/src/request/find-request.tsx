import { useEffect, useRef } from "preact/hooks";
import { Link } from "../controls/choices";
import { LoadNotice } from "../controls/load-state";
import type { DataSource, Store } from "../data/source";
import { useLoad } from "../data/use-load";
import { EmptyState } from "../page/empty-state";
import { useView } from "../state/use-view";
import { DEFAULT_VIEW } from "../state/view";
import { requestQueries } from "./ids";
import { linkedRange, Locator, SEARCHED_RANGES } from "./locate";

// In milliseconds.
const WAITING_DELAY = 5000;

/** What `/?trace_id=...` shows until the request is found. Explore then takes its place, also in the history. */
export function FindRequest({ source, store }: { source: DataSource; store: Store }) {
  const { view, update } = useView();
  const { trace_id, span_id, query, from, to } = view;
  const link = JSON.stringify([trace_id, span_id, query, from, to]);
  const searched = useRef("");

  async function search(signal: AbortSignal) {
    const stated = from === DEFAULT_VIEW.from ? [] : linkedRange(view, Date.now() / 1000);
    // What was not there before can only be new.
    const ranges = searched.current === link ? SEARCHED_RANGES.slice(0, 1) : [...stated, ...SEARCHED_RANGES];
    const found = await new Locator(source, store, signal).find(requestQueries(trace_id, span_id, query), ranges);
    searched.current = link;
    return { found };
  }
  const loaded = useLoad(link, search, { nextDelay: () => WAITING_DELAY });
  const found = loaded.loading ? null : loaded.value?.found;
  useEffect(() => {
    if (found)
      update({ ...found, type: view.type || found.type, page: "explore", trace_id: "", span_id: "" }, "replace");
  }, [found]);
  useEffect(() => void (document.title = "Request · Ingle"), []);

  return (
    <>
      <LoadNotice loaded={loaded} />
      <main>
        {loaded.loading && <p class="placeholder">Looking for the request…</p>}
        {!loaded.loading && loaded.value?.found === null && (
          <EmptyState title="No samples of this request" waiting>
            <p>
              No profile of the last 30 days has {trace_id ? "the trace" : "the span"}{" "}
              <code>{trace_id || span_id}</code>.
            </p>
            <p>
              A profiler looks about 100 times a second, so a request that is short, or that mostly waits, often has no
              sample. A new request's profile can take a minute to arrive, and this page opens it when it does.
            </p>
            <p>
              The agent must label its samples with the id.
              {!span_id && " Some know only the span: for those, give the link a span_id too."}
            </p>
            <div class="remedies">
              <Link class="control" to={DEFAULT_VIEW}>
                See all services
              </Link>
            </div>
          </EmptyState>
        )}
      </main>
    </>
  );
}
