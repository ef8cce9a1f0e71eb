import { useEffect, useMemo } from "preact/hooks";
import { serviceQuery } from "../data/selector";
import type { DataSource } from "../data/source";
import { useLoad, type Loaded } from "../data/use-load";
import { isLive, refreshDelay } from "../state/range";
import { useView } from "../state/use-view";
import { loadContext, questionOf, type Context, type Question } from "./context";

interface Options {
  /** By default the view's. */
  query?: string;
  /** A live range is refreshed this many times more slowly than a flame graph is. */
  refreshFactor?: number;
  /** In milliseconds: the time between refreshes while there are no profiles, if it is not the usual one. */
  waitingDelay?: number;
}

interface Questioning {
  loaded: Loaded<Context>;
  question: Question | null;
  /** The question is about no service, and one about the default service is on its way. */
  awaitsService: boolean;
}

/** Loads what a page is about, and keeps it fresh. A view with no query gets the first service. */
export function useQuestion(source: DataSource, options: Options = {}): Questioning {
  const { view, update } = useView();
  const { query = view.query, refreshFactor = 1, waitingDelay } = options;
  const asked = { query, from: view.from, to: view.to };
  function nextDelay({ scope, types }: Context): number | null {
    if (view.paused || !source.store || !isLive(asked)) return null;
    if (types.length === 0 && waitingDelay !== undefined) return waitingDelay;
    return refreshFactor * refreshDelay(Number(scope.to) - Number(scope.from));
  }
  const loaded = useLoad(asked, (signal) => loadContext(source, asked, signal), { nextDelay, tick: view.paused });
  const context = loaded.value;
  const question = useMemo(() => context && questionOf(context, view), [context, view]);

  // Once in the URL, the default service cannot change under the user when another one appears.
  const firstService = context?.services.at(0)?.name;
  const defaultService = !view.query && context?.asked.query === query ? firstService : undefined;
  useEffect(() => {
    if (defaultService !== undefined) update({ query: serviceQuery(defaultService) }, "replace");
  }, [defaultService]);
  return { loaded, question, awaitsService: context?.asked.query === "" && firstService !== undefined };
}
