import type { Label, ProfileType, Service } from "../data/answers";
import { SERVICE_LABEL, wholeServices } from "../data/selector";
import type { DataSource, Scope, Selection } from "../data/source";
import { useLoad, type Loaded } from "../data/use-load";
import { ID_LABELS } from "../request/ids";
import { fixedRange } from "../state/range";
import type { View } from "../state/view";

/** What there is to choose from, and the one range that all the panels then ask about, so that they agree. */
export interface Context {
  source: DataSource;
  /** As it was asked for. */
  asked: Scope;
  /** With the times resolved. */
  scope: Scope;
  services: Service[];
  types: ProfileType[];
  labels: Label[];
}

export async function loadContext(source: DataSource, asked: Scope, signal: AbortSignal): Promise<Context> {
  // The choices come from whole services, so that they stay put while the user narrows.
  const wide = { ...asked, query: wholeServices(asked.query) };
  const [services = [], types, { labels, from, to }] = await Promise.all([
    source.store?.services(asked, signal),
    source.types(wide, signal),
    source.labels(wide, signal),
  ]);
  const scope = from === undefined || to === undefined ? asked : { ...asked, ...fixedRange({ from, to }) };
  return { source, asked, scope, services, types, labels: labels.filter(isForPeople) };
}

function isForPeople({ name }: Label): boolean {
  return name !== SERVICE_LABEL && !name.startsWith("__");
}

// Sizes and times say more than counts of events.
const PREFERRED_TYPES = ["cpu", "wall", "alloc_space", "inuse_space"];

export function defaultType(types: ProfileType[]): string {
  const preferred = PREFERRED_TYPES.flatMap((name) => types.filter(({ type }) => type === name));
  return [...types.filter((type) => type.is_default), ...preferred, ...types].at(0)?.id ?? "";
}

// These say where a process is, most exactly first.
const PLACE_LABELS = ["node", "pod", "host", "hostname", "instance"];

/** The labels that can tell parts of the selection apart, with those first that people mostly look for. */
export function splittingLabels({ labels }: Context): string[] {
  const names = labels
    .filter(({ name, value_count }) => value_count !== 1 && !ID_LABELS.includes(name))
    .map(({ name }) => name);
  return [...new Set([...PLACE_LABELS.filter((name) => names.includes(name)).slice(0, 1), ...names])];
}

/** What the panels are about. */
export interface Question extends Context {
  selection: Selection;
}

export function questionOf(context: Context, view: View): Question {
  const { source, types, scope } = context;
  // A link may give a type's short name, or be older than the file that it leads to.
  const named = types.find(({ id }) => id === view.type) ?? types.find(({ type }) => type === view.type);
  const type = named?.id ?? ((source.store && view.type) || defaultType(types));
  const isGauge = types.find(({ id }) => id === type)?.kind === "gauge";
  const { focus, drop, hide } = view;
  return {
    ...context,
    selection: { ...scope, type, at: isGauge ? view.at : "", focus, drop, hide, match: !view.verbatim },
  };
}

/** Loads something about the selection, again whenever a live range has moved. `details` is the rest of the question. */
export function useAnswer<T>(
  question: Question,
  details: unknown,
  load: (signal: AbortSignal) => Promise<T>,
): Loaded<T> {
  return useLoad([{ ...question.selection, ...question.asked }, details], load, { tick: question.scope });
}
