import { formatSelector } from "./selector";
import type * as data from "./source";

type Parameters = Record<string, string>;

/** Reads from the server that served the page. Addresses are relative, so any path prefix works. */
export class ApiSource implements data.DataSource, data.Store {
  readonly store = this;
  readonly title = "";

  async services({ from, to }: data.TimeRange, signal: AbortSignal) {
    return (await get<{ services: data.Service[] }>("services", { from, to }, signal)).services;
  }

  async types(scope: data.Scope, signal: AbortSignal) {
    return (await get<{ types: data.ProfileType[] }>("types", scopeParameters(scope), signal)).types;
  }

  async labels(scope: data.Scope, signal: AbortSignal) {
    return (await get<{ labels: data.Label[] }>("labels", scopeParameters(scope), signal)).labels;
  }

  async labelValues(name: string, scope: data.Scope, signal: AbortSignal) {
    const parameters = { name, ...scopeParameters(scope) };
    return (await get<{ values: data.LabelValue[] }>("label-values", parameters, signal)).values;
  }

  top(selection: data.Selection, signal: AbortSignal) {
    return get<data.Top>("top", { ...selectionParameters(selection), limit: "0" }, signal);
  }

  flameGraph(selection: data.Selection, signal: AbortSignal) {
    return get<data.FlameGraph>("flamegraph", selectionParameters(selection), signal);
  }

  timeline(selection: data.Selection, signal: AbortSignal) {
    return get<data.Timeline>("timeline", selectionParameters(selection), signal);
  }

  async targets(signal: AbortSignal) {
    return (await get<{ targets: data.Target[] }>("targets", {}, signal)).targets;
  }

  exportUrl(selection: data.Selection) {
    return routeUrl("export", { ...selectionParameters(selection), format: "pprof" });
  }
}

function scopeParameters({ service, filters, from, to }: data.Scope): Parameters {
  return { query: formatSelector(service, filters), from, to };
}

function selectionParameters(selection: data.Selection): Parameters {
  return { ...scopeParameters(selection), type: selection.type };
}

function routeUrl(route: string, parameters: Parameters): string {
  return `api/v1/${route}?${new URLSearchParams(parameters).toString()}`;
}

/** Without a limit, one request that hangs would end the live refresh unnoticed. */
const TIMEOUT_SECONDS = 120;

async function get<T>(route: string, parameters: Parameters, signal: AbortSignal): Promise<T> {
  const request = new AbortController();
  const cancel = () => request.abort();
  const timer = setTimeout(cancel, TIMEOUT_SECONDS * 1000);
  signal.addEventListener("abort", cancel);
  try {
    signal.throwIfAborted();
    return await fetchJson<T>(routeUrl(route, parameters), request.signal);
  } catch (cause) {
    if (!request.signal.aborted || signal.aborted) throw cause;
    throw new Error(`The server did not answer within ${TIMEOUT_SECONDS} seconds.`, { cause });
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
  }
}

async function fetchJson<T>(url: string, signal: AbortSignal): Promise<T> {
  const response = await fetch(url, { signal }).catch((cause: unknown) => {
    throw new Error("The server cannot be reached.", { cause });
  });
  // A proxy in front of the server may answer with anything.
  const body = (await response.json().catch(() => null)) as { error?: { message?: string } } | null;
  if (!response.ok) throw new Error(body?.error?.message ?? `The server answered with status ${response.status}.`);
  if (body === null) throw new Error("The server's answer is not complete JSON.");
  return body as T;
}
