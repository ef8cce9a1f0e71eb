import { useState } from "preact/hooks";
import { Link } from "../controls/choices";
import { LoadNotice } from "../controls/load-state";
import type { Scrape, Target, Targets } from "../data/answers";
import { SERVICE_LABEL, serviceQuery, withLabel } from "../data/selector";
import type { Store } from "../data/source";
import { useLoad, type Loaded } from "../data/use-load";
import { EmptyState } from "../page/empty-state";
import { useView } from "../state/use-view";
import { exploring } from "../state/view";
import { searchFor } from "../text/function-names";
import { labelsText } from "../text/labels";
import { formatCount } from "../text/quantity";
import { formatSecond } from "../text/time";

// In milliseconds.
const REFRESH_DELAY = 3000;
const MOST_SHOWN = 200;
const HEALTH_WORDS = { up: "up", down: "down", unknown: "not scraped yet" };

export function useTargets(store: Store): Loaded<Targets> {
  return useLoad(null, (signal) => store.targets(signal), { nextDelay: () => REFRESH_DELAY });
}

export function hasAny({ targets, discovery }: Targets): boolean {
  return targets.length > 0 || discovery.length > 0;
}

export function TargetsPage({ store }: { store: Store }) {
  const loaded = useTargets(store);
  const { value } = loaded;
  return (
    <>
      <LoadNotice loaded={loaded} />
      <main>
        {value && hasAny(value) && (
          <div class="column">
            <TargetList {...value} />
          </div>
        )}
        {value && !hasAny(value) && (
          <EmptyState title="This server scrapes nothing">
            <p>
              Profiles may still be uploaded, or come from an agent. To scrape a Go service that serves /debug/pprof:
            </p>
            <pre>ingle serve --scrape shop=http://localhost:6060</pre>
          </EmptyState>
        )}
      </main>
    </>
  );
}

const failures = ({ profiles }: Target) => profiles.filter(({ health }) => health === "down");

/** Those that fail come first. */
export function TargetList({ targets, discovery }: Targets) {
  const [search, setSearch] = useState("");
  const isMatch = searchFor(search);
  const failing = targets.filter((target) => failures(target).length > 0);
  const found = [...new Set([...failing, ...targets])].filter(({ job, url, node, labels }) =>
    isMatch(`${job} ${url} ${node ?? ""} ${labelsText(labels)}`),
  );
  return (
    <section class="panel" aria-label="Scrape targets">
      <header>
        <h2>Scrape targets</h2>
        <span class="muted grow">
          {formatCount(targets.length, "target")}, {failing.length > 0 ? failing.length.toLocaleString("en") : "none"}{" "}
          failing
        </span>
        <input
          class="control"
          type="search"
          placeholder="Find a target"
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      </header>
      {discovery
        .filter(({ last_error }) => last_error)
        .map(({ job, mechanism, last_error, node }, index) => (
          <div key={index} class="notice error">
            <span>
              <strong>
                Discovery fails for {job} ({mechanism}){node && ` on ${node}`}.
              </strong>{" "}
              {last_error}
            </span>
          </div>
        ))}
      {found.slice(0, MOST_SHOWN).map((target) => (
        <TargetEntry key={`${target.job} ${target.url}`} target={target} />
      ))}
      {found.length > MOST_SHOWN && (
        <div class="entry muted">and {formatCount(found.length - MOST_SHOWN, "more", "more")}</div>
      )}
    </section>
  );
}

function describe({ health, last_scrape, last_error }: Scrape): string {
  return `${last_error || HEALTH_WORDS[health]}${last_scrape === null ? "" : `, at ${formatSecond(last_scrape)}`}`;
}

function TargetEntry({ target }: { target: Target }) {
  const { view } = useView();
  const { job, url, node, labels, profiles } = target;
  const query = withLabel(serviceQuery(labels[SERVICE_LABEL] ?? job), "instance", labels.instance ?? null);
  const [first, ...others] = failures(target);
  return (
    <div class="entry target">
      <div class="target-name">
        <Link class="link" to={exploring(query, view)}>
          <strong>{job}</strong>
        </Link>{" "}
        {url}
        {node && <span class="muted"> scraped by {node}</span>}
        <div class="labels">{labelsText(labels)}</div>
      </div>
      {profiles.map((scrape) => (
        <span key={scrape.name} title={describe(scrape)}>
          <i class={`dot ${scrape.health}`} role="img" aria-label={HEALTH_WORDS[scrape.health]} /> {scrape.name}
        </span>
      ))}
      {first && (
        <span class="problem">
          {first.name}: {describe(first)}
          {others.length > 0 && `. ${others.length} more fail too.`}
        </span>
      )}
    </div>
  );
}
