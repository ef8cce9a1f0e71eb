import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Link } from "../controls/choices";
import { LoadNotice } from "../controls/load-state";
import type { DataSource, Store } from "../data/source";
import { useLoad } from "../data/use-load";
import type { WatchedService } from "../findings/answers";
import { StoredFindings, useFindings } from "../findings/stored";
import { isLive, refreshDelay } from "../state/range";
import { useView } from "../state/use-view";
import { exploring } from "../state/view";
import { searchFor } from "../text/function-names";
import { formatCount, formatLevel } from "../text/quantity";
import { loadFleet, type Fleet, type Level } from "./fleet";
import "./overview.css";
import { Pins } from "./pins";
import { ServiceLine } from "./service-line";
import { Waiting } from "./waiting";

// In milliseconds. Each row in sight costs a few queries, so it refreshes less often than one service's page.
const WAITING_DELAY = 2000;
const SLOWER = 2;
const SERVICES_WITHOUT_SEARCH = 8;
const FIRST_FINDINGS = 5;

interface Props {
  source: DataSource;
  store: Store;
}

export function Overview({ source, store }: Props) {
  const { view } = useView();
  const range = { from: view.from, to: view.to };
  const nextDelay = ({ services, span }: Fleet) => {
    if (view.paused || !isLive(range)) return null;
    return services.length > 0 && span ? SLOWER * refreshDelay(span.to - span.from) : WAITING_DELAY;
  };
  const loaded = useLoad(range, (signal) => loadFleet(source, store, range, signal), { nextDelay, tick: view.paused });
  const fleet = loaded.value;
  const pins = fleet && fleet.pins.length > 0 && <Pins pins={fleet.pins} store={store} onChange={loaded.refresh} />;
  const found = useFindings({ limit: FIRST_FINDINGS });
  const watched = found.value?.services ?? [];
  const findings = watched.length > 0 && (
    <StoredFindings
      title="Findings"
      loaded={found}
      controls={
        <Link class="link" to={{ ...exploring("", view), page: "findings" }}>
          All findings
        </Link>
      }
    />
  );
  return (
    <>
      <LoadNotice loaded={loaded} />
      {fleet?.services.length === 0 ? (
        <Waiting store={store} above={findings}>
          {pins}
        </Waiting>
      ) : (
        <main aria-busy={loaded.loading && fleet !== null}>
          <div class="column">
            {fleet ? (
              <Services {...{ fleet, source, store, watched }}>{findings}</Services>
            ) : (
              loaded.loading && <p class="placeholder">Loading services…</p>
            )}
            {pins}
          </div>
        </main>
      )}
    </>
  );
}

function sumOf(levels: (Level | undefined)[]): string {
  const known = levels.filter((level) => level !== undefined);
  const sum = known.reduce((total, { level, unit }) => total + (unit === known[0].unit ? level : 0), 0);
  return known.length > 0 ? formatLevel(sum, known[0]) : "–";
}

interface ServicesProps extends Props {
  fleet: Fleet;
  watched: WatchedService[];
  /** What stands above the list. */
  children: ComponentChildren;
}

function Services({ fleet, source, store, watched, children }: ServicesProps) {
  const findings = new Map(watched.map(({ name, open }) => [name, open]));
  const { services, failingTargets, refusedServices } = fleet;
  const [search, setSearch] = useState("");
  const processes = services.reduce((sum, service) => sum + service.processes, 0);
  const figure = (title: string, text: string) => (
    <div class="panel">
      <span class="muted">{title}</span>
      <strong>{text}</strong>
    </div>
  );
  return (
    <>
      <div class="totals">
        {figure("CPU, on average", sumOf(services.map(({ cpu }) => cpu)))}
        {figure("Heap in use", sumOf(services.map(({ memory }) => memory)))}
        {figure("Services", services.length.toLocaleString("en"))}
        {figure("Processes", processes.toLocaleString("en"))}
      </div>
      {failingTargets > 0 && (
        <div class="notice error">
          <span>Scrapes fail for {formatCount(failingTargets, "target")}.</span>
          <Link class="control small" to={{ page: "targets" }}>
            See why
          </Link>
        </div>
      )}
      {refusedServices.length > 0 && (
        <div class="notice error">
          <span>
            Uploads of{" "}
            {(refusedServices.length === 1 && refusedServices[0]) || formatCount(refusedServices.length, "service")}{" "}
            were refused.
          </span>
          <Link class="control small" to={{ page: "uploads" }}>
            See which
          </Link>
        </div>
      )}
      {children}
      <section class="panel">
        <header>
          <h2 class="grow">Services</h2>
          {services.length > SERVICES_WITHOUT_SEARCH && (
            <input
              class="control"
              type="search"
              placeholder="Find a service"
              onInput={(event) => setSearch(event.currentTarget.value)}
            />
          )}
        </header>
        <div class="service-line service-head muted" aria-hidden="true">
          <span>Service</span>
          <span class="number">CPU</span>
          <span class="number">Heap in use</span>
          <span>Over time</span>
          <span>Top functions, by their own cost</span>
        </div>
        {services
          .filter(({ name }) => searchFor(search)(name))
          .map((service) => (
            <ServiceLine
              key={service.name}
              {...{ service, fleet, source, store }}
              findings={findings.get(service.name) ?? 0}
            />
          ))}
      </section>
    </>
  );
}
