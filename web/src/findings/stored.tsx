// What the server's own search has found.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { Link } from "../controls/choices";
import { LoadNotice } from "../controls/load-state";
import { ActionError } from "../controls/notices";
import { useAction, useLoad, type Loaded } from "../data/use-load";
import { useView } from "../state/use-view";
import { formatCount } from "../text/quantity";
import { askFindings, setDismissed, type Finding, type Findings, type FindingsRequest } from "./answers";
import { comparisonOfStep, viewOfLeak } from "./evidence";
import { Report, walkReports } from "./report";
import { formatLength, formatMoment, obstacles } from "./words";

// In milliseconds.
const REFRESH_DELAY = 10_000;
const WAITING_DELAY = 2000;

export function useFindings(request: FindingsRequest): Loaded<Findings> {
  const { paused } = useView().view;
  const nextDelay = ({ enabled, services }: Findings) => {
    const isWaiting = enabled && (services.length === 0 || services.some(({ changes, leaks }) => !changes || !leaks));
    return paused ? null : isWaiting ? WAITING_DELAY : REFRESH_DELAY;
  };
  return useLoad(request, (signal) => askFindings(request, signal), { nextDelay, tick: paused });
}

interface Props {
  title: string;
  loaded: Loaded<Findings>;
  /** What `loaded` was asked for. */
  service?: string;
  dismissed?: boolean;
  controls?: ComponentChildren;
  children?: ComponentChildren;
}

/** A finding that is dismissed or brought back keeps its place and the focus, so that one more press undoes that. */
function useRows({ value, refresh }: Loaded<Findings>): [Finding[], (finding: Finding) => Promise<void>] {
  const [touched, setTouched] = useState(new Map<string, { place: number; finding: Finding }>());
  const rows = (value?.findings ?? []).filter(({ id }) => !touched.has(id));
  for (const { place, finding } of [...touched.values()].sort((a, b) => a.place - b.place))
    rows.splice(place, 0, finding);
  async function toggle(finding: Finding) {
    await setDismissed(finding.id, finding.dismissed === null);
    const toggled = {
      ...finding,
      dismissed: finding.dismissed === null ? Date.now() / 1000 : null,
      dismissed_by: null,
    };
    setTouched((before) => new Map(before).set(finding.id, { place: rows.indexOf(finding), finding: toggled }));
    refresh();
  }
  return [rows, toggle];
}

export function StoredFindings({ title, loaded, service = "", dismissed = false, controls, children }: Props) {
  const [rows, toggle] = useRows(loaded);
  const action = useAction();
  useKeys({
    j: () => walkReports(1),
    k: () => walkReports(-1),
    x: () => document.activeElement?.closest(".report")?.querySelector<HTMLElement>("button")?.click(),
  });
  const { value } = loaded;
  const services = value?.services.filter(({ name }) => !service || name === service) ?? [];
  const notes = dismissed ? [] : obstacles(services);
  const wasSearched = services.some(({ changes, leaks }) => changes?.history.enough || leaks?.history.enough);
  const summary = (found: Findings) => {
    const time = `the last ${formatLength(found.window)}`;
    if (found.count > 0 || dismissed) return `${formatCount(found.count, "finding")} of ${time}`;
    return wasSearched ? `Nothing in ${time} needs a look` : "None yet";
  };
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="muted grow" role="status">
          {value && summary(value)}
        </span>
        {controls}
      </header>
      <LoadNotice loaded={loaded} />
      <ActionError action={action} />
      {rows.map((finding) => (
        <StoredReport key={finding.id} finding={finding} onToggle={() => action.run(() => toggle(finding))} />
      ))}
      {children}
      {notes.length > 0 && <div class="entry muted findings-note">{notes.join(" ")}</div>}
    </section>
  );
}

function StoredReport({ finding, onToggle }: { finding: Finding; onToggle: () => void }) {
  const { dismissed, dismissed_by } = finding;
  const [found, evidence, title] =
    finding.kind === "change"
      ? [finding.change, comparisonOfStep(finding.change), "See the comparison"]
      : [finding.leak, viewOfLeak(finding.leak, finding.leak.searched), "See the leak"];
  const by = dismissed_by === null ? "" : ` by ${dismissed_by}`;
  return (
    <Report
      found={found}
      note={dismissed === null ? "" : `Dismissed${by} on ${formatMoment(dismissed)}`}
      actions={
        <>
          <Link class="control small evidence" to={evidence}>
            {title}
          </Link>
          <button class="control small quiet" title="For everyone, and for alerts" onClick={onToggle}>
            {dismissed === null ? "Dismiss" : "Bring back"}
          </button>
        </>
      }
    />
  );
}
