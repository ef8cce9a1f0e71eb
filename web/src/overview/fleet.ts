import type { Measure, Pin, Service, Span } from "../data/answers";
import { SERVICE_LABEL } from "../data/selector";
import type { DataSource, Store, TimeRange } from "../data/source";
import { isRefusal } from "./problems";

/** A rate or a gauge's height, with what it is of. */
export interface Level extends Measure {
  level: number;
}

export interface ServiceRow extends Service {
  cpu?: Level;
  memory?: Level;
}

export interface Fleet {
  /** Busiest first. */
  services: ServiceRow[];
  pins: Pin[];
  failingTargets: number;
  /** Those with an upload that was refused since the range began. A service that is not known is "". */
  refusedServices: string[];
  /** The range as it was resolved, if there are services. */
  span: Span | null;
}

/** Takes the same few requests however many services there are. */
export async function loadFleet(
  source: DataSource,
  store: Store,
  range: TimeRange,
  signal: AbortSignal,
): Promise<Fleet> {
  const scope = { ...range, query: "" };
  const [services, types, { from, to }, pins, { targets }, { problems }] = await Promise.all([
    store.services(range, signal),
    source.types(scope, signal),
    source.labels(scope, signal),
    store.pins(signal),
    store.targets(signal),
    store.problems(signal),
  ]);

  async function levelsOf(name: string): Promise<Map<string, Level>> {
    const ids = types.filter(({ type }) => type === name).map(({ id }) => id);
    const answers = await Promise.all(
      ids.map((type) => source.breakdown({ ...scope, type }, {}, SERVICE_LABEL, signal)),
    );
    return new Map(
      answers.flatMap(({ type, unit, kind, values }) =>
        values.map(({ value, level = 0 }) => [value, { type, unit, kind, level }] as const),
      ),
    );
  }
  const [cpu, memory] = await Promise.all([levelsOf("cpu"), levelsOf("inuse_space")]);
  const refusals = problems.filter((problem) => isRefusal(problem) && problem.last >= (from ?? 0));
  return {
    services: services
      .map((service) => ({ ...service, cpu: cpu.get(service.name), memory: memory.get(service.name) }))
      .sort((a, b) => (b.cpu?.level ?? 0) - (a.cpu?.level ?? 0)),
    pins,
    failingTargets: targets.filter(({ profiles }) => profiles.some(({ health }) => health === "down")).length,
    refusedServices: [...new Set(refusals.map(({ service }) => service))],
    span: from === undefined || to === undefined ? null : { from, to },
  };
}
