import logo from "../../static/favicon.svg";
import type { Snapshot } from "../data/snapshot";
import type { Target } from "../data/source";
import { isLive } from "../state/range";
import type { UpdateView } from "../state/use-view";
import { DEFAULT_VIEW } from "../state/view";
import "./empty-state.css";

const MAX_TARGETS_SHOWN = 50;

/** Says why there is nothing to show, and what to do about it. */
export function EmptyState({ snapshot, update }: { snapshot: Snapshot; update: UpdateView }) {
  const { selection, services, targets } = snapshot;
  const isWaiting = services.length === 0 && isLive(selection);
  return (
    <div class="empty-state">
      <img src={logo} alt="" width="44" height="44" class={isWaiting ? "waiting" : ""} />
      <h1>{isWaiting ? "Waiting for profiles" : "No profiles match"}</h1>
      {isWaiting ? (
        <p>
          There are none in this time range yet. {targets.length > 0 && "A first scrape takes some seconds. "}
          This page fills by itself when they arrive.
        </p>
      ) : (
        <>
          <p>Nothing of this service and type is stored for the chosen time and labels.</p>
          <div class="remedies">
            {selection.filters.length > 0 && (
              <button class="control" onClick={() => update({ filters: [] })}>
                Clear the label filters
              </button>
            )}
            <button
              class="control"
              onClick={() => update({ ...DEFAULT_VIEW, service: services.length ? "" : selection.service })}
            >
              Show the latest profiles
            </button>
          </div>
        </>
      )}
      {targets.length > 0 && <TargetHealth targets={targets} />}
      {isWaiting && <SendingHelp />}
    </div>
  );
}

const HEALTH_WORDS = { up: "up", down: "down", unknown: "not scraped yet" };

function firstError(target: Target): string {
  return target.profiles.find(({ health }) => health === "down")?.last_error ?? "";
}

function TargetHealth({ targets }: { targets: Target[] }) {
  const failingFirst = [...targets].sort((a, b) => Number(!firstError(a)) - Number(!firstError(b)));
  return (
    <section class="panel">
      <header>
        <h2>Scrape targets</h2>
        <span class="muted">
          {targets.length > MAX_TARGETS_SHOWN && `${MAX_TARGETS_SHOWN} of `}
          {targets.length}
        </span>
      </header>
      {failingFirst.slice(0, MAX_TARGETS_SHOWN).map((target) => (
        <div key={`${target.job} ${target.url}`} class="target">
          <span class="target-name">
            <strong>{target.job}</strong> <span class="muted">{target.url}</span>
          </span>
          {target.profiles.map(({ name, health, last_error }) => (
            <span key={name} title={last_error || HEALTH_WORDS[health]}>
              <i class={`dot ${health}`} role="img" aria-label={HEALTH_WORDS[health]} /> {name}
            </span>
          ))}
          {firstError(target) && <span class="target-error">{firstError(target)}</span>}
        </div>
      ))}
    </section>
  );
}

function SendingHelp() {
  const ingestUrl = new URL("ingest?name=shop", location.href).href;
  return (
    <section class="panel">
      <header>
        <h2>Send profiles</h2>
      </header>
      <p>Scrape a Go service that serves /debug/pprof:</p>
      <pre>ingle serve --scrape shop=http://localhost:6060</pre>
      <p>Or upload a pprof file:</p>
      <pre>curl --data-binary @cpu.pb.gz '{ingestUrl}'</pre>
    </section>
  );
}
