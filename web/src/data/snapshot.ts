import { SERVICE_LABEL } from "./selector";
import type { DataSource, FlameGraph, Label, ProfileType, Selection, Service, Target, Timeline, Top } from "./source";

export interface Reports {
  flameGraph: FlameGraph;
  top: Top;
  /** Null where there is no store. */
  timeline: Timeline | null;
}

/** All that the page shows, loaded as one so that its parts never describe different selections. */
export interface Snapshot {
  /** What was asked for, with the default service and type filled in where there are any. */
  selection: Selection;
  services: Service[];
  types: ProfileType[];
  labels: Label[];
  /** Null when the selection holds no profiles. */
  reports: Reports | null;
  /** Loaded only when there are no reports, to help explain why. */
  targets: Target[];
}

// Sizes and times say more than counts of events.
const PREFERRED_TYPES = ["cpu", "wall", "alloc_space", "inuse_space"];

export function defaultType(types: ProfileType[]): string {
  const preferred = PREFERRED_TYPES.flatMap((name) => types.filter(({ type }) => type === name));
  return [...types.filter((type) => type.is_default), ...preferred, ...types].at(0)?.id ?? "";
}

/** An empty service or type in `wanted` asks for the default. */
export async function loadSnapshot(source: DataSource, wanted: Selection, signal: AbortSignal): Promise<Snapshot> {
  const { store } = source;
  if (!store) return loadFixedProfile(source, wanted, signal);
  const services = await store.services(wanted, signal);
  const service = wanted.service || (services.at(0)?.name ?? "");
  // The choices come from the whole service, so that they stay put while the user narrows.
  const wholeService = { ...wanted, service, filters: [] };
  const [types, labels] = service
    ? await Promise.all([source.types(wholeService, signal), store.labels(wholeService, signal)])
    : [[], []];

  const selection = { ...wanted, service, type: wanted.type || defaultType(types) };
  const reports = types.length > 0 ? await loadReports(source, selection, signal) : null;
  const targets = reports ? [] : await store.targets(signal);
  return { selection, services, types, labels: labels.filter(({ name }) => name !== SERVICE_LABEL), reports, targets };
}

async function loadFixedProfile(source: DataSource, wanted: Selection, signal: AbortSignal): Promise<Snapshot> {
  const types = await source.types(wanted, signal);
  // The link may be older than the file that it leads to.
  const type = types.some(({ id }) => id === wanted.type) ? wanted.type : defaultType(types);
  const selection = { ...wanted, service: "", type };
  const reports = await loadReports(source, selection, signal);
  return { selection, services: [], types, labels: [], reports, targets: [] };
}

async function loadReports(source: DataSource, selection: Selection, signal: AbortSignal): Promise<Reports | null> {
  const [flameGraph, top, timeline] = await Promise.all([
    source.flameGraph(selection, signal),
    source.top(selection, signal),
    source.store?.timeline(selection, signal) ?? null,
  ]);
  return flameGraph.profiles > 0 || !source.store ? { flameGraph, top, timeline } : null;
}
