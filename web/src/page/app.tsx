import { useEffect, useRef, useState } from "preact/hooks";
import { loadSnapshot, type Reports, type Snapshot } from "../data/snapshot";
import type { DataSource, Selection } from "../data/source";
import { useLoad } from "../data/use-load";
import { FlamePanel } from "../flame/flame-panel";
import { isLive, refreshDelay } from "../state/range";
import { useView, type UpdateView } from "../state/use-view";
import { selectionOf, type View } from "../state/view";
import { TopTable } from "../table/top-table";
import { typeTitle } from "../text/type-names";
import { TimelinePanel } from "../timeline/timeline-panel";
import "./app.css";
import { EmptyState } from "./empty-state";
import { Toolbar } from "./toolbar";

// In milliseconds.
const RETRY_DELAY = 5000;
const WAITING_DELAY = 1000;

function nextLoadDelay(snapshot: Snapshot | null): number | null {
  if (!snapshot) return RETRY_DELAY;
  if (!isLive(snapshot.selection)) return null;
  const timeline = snapshot.reports?.timeline;
  return timeline ? refreshDelay(timeline.to - timeline.from) : WAITING_DELAY;
}

export function App({ source }: { source: DataSource }) {
  const [view, update] = useView(source.store ? "search" : "hash");
  const wanted = selectionOf(view);
  // Naming the default service, once it is known, asks no new question.
  const defaultService = useRef("");
  const key = JSON.stringify({ ...wanted, service: wanted.service === defaultService.current ? "" : wanted.service });
  const load = (signal: AbortSignal) => loadSnapshot(source, wanted, signal);
  const { value: snapshot, error, loading, retry } = useLoad(key, load, source.store ? nextLoadDelay : undefined);

  useEffect(() => {
    if (!snapshot) return;
    const { service, type } = snapshot.selection;
    document.title = [service || source.title, typeTitle(type), "Ingle"].filter(Boolean).join(" · ");
    // Once in the URL, the default service cannot change under the user when another one appears.
    if (view.service) return;
    defaultService.current = service;
    update({ service }, "replace");
  }, [snapshot]);

  return (
    <>
      <Toolbar source={source} snapshot={snapshot} view={view} update={update} />
      {loading && <div class="progress" role="progressbar" aria-label="Loading" />}
      {error !== null && (
        <div class="notice error" role="alert">
          <span>
            <strong>{snapshot ? "Could not update; this is the last view that loaded." : "Could not load."}</strong>{" "}
            {error}
          </span>
          <button class="control" onClick={retry}>
            Try again
          </button>
        </div>
      )}
      {snapshot?.reports?.flameGraph.warnings.map((warning) => (
        <div key={warning} class="notice" role="status">
          {warning}
        </div>
      ))}
      <main aria-busy={loading}>
        {!snapshot && loading && <p class="placeholder">Loading profiles…</p>}
        {snapshot && !snapshot.reports && <EmptyState snapshot={snapshot} update={update} />}
        {snapshot?.reports && (
          <Panels reports={snapshot.reports} selection={snapshot.selection} view={view} update={update} />
        )}
      </main>
    </>
  );
}

interface PanelsProps {
  reports: Reports;
  /** What the reports are of. The view runs ahead of it while a load is under way. */
  selection: Selection;
  view: View;
  update: UpdateView;
}

function Panels({ reports, selection, view, update }: PanelsProps) {
  const [hovered, setHovered] = useState("");
  return (
    <div class={reports.timeline ? "panels" : "panels timeless"}>
      {reports.timeline && <TimelinePanel timeline={reports.timeline} selection={selection} onSelect={update} />}
      <FlamePanel
        graph={reports.flameGraph}
        typeId={selection.type}
        highlight={hovered || view.highlight}
        view={view}
        update={update}
      />
      <TopTable top={reports.top} view={view} update={update} onHover={setHovered} />
    </div>
  );
}
