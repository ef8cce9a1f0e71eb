import { requestOf } from "../request/ids";
import type * as answers from "./answers";
import { askFile, askJson, LONG_WAIT, type Options, type Parameters } from "./http";
import { escapePattern } from "./selector";
import * as data from "./source";

// With a zoom, this many nodes of the rest of the graph come too, for the minimap and for panning.
const NODES_AROUND = 2048;

/** Reads from the server that served the page. */
export class ApiSource implements data.DataSource, data.Store {
  readonly store = this;
  readonly title = "";

  readonly download = (selection: data.Selection, format: data.ExportFormat) => {
    // Lines have no roll-ups, so they are left out where the format has no use for them.
    const byFunction = ["svg", "folded"].includes(format) ? { detail: "functions", types: "one", labels: "none" } : {};
    return askFile("export", { ...stackParameters(selection), format, ...byFunction });
  };

  readonly instructions = askInstructions;
  readonly lntFiles = null;

  async services({ from, to }: data.TimeRange, signal: AbortSignal) {
    return (await askJson<{ services: answers.Service[] }>("services", { from, to }, { signal })).services;
  }

  async types(scope: data.Scope, signal: AbortSignal) {
    return (await askJson<{ types: answers.ProfileType[] }>("types", scopeParameters(scope), { signal })).types;
  }

  labels(scope: data.Scope, signal: AbortSignal) {
    return askJson<answers.Labels>("labels", scopeParameters(scope), { signal });
  }

  labelValues(scope: data.Scope, name: string, search: string, signal: AbortSignal) {
    const parameters = { ...scopeParameters(scope), name, search, limit: data.MOST_LABEL_VALUES };
    return askJson<answers.LabelValues>("label-values", parameters, { signal });
  }

  top(selection: data.Selection, { group, limit }: data.TopRequest, signal: AbortSignal) {
    const parameters = { ...matchedParameters(selection), group_by: group, limit, annotate: true };
    return askAmounts<answers.Top>("top", parameters, { signal });
  }

  flameGraph(selection: data.Selection, request: data.FlameRequest, signal: AbortSignal) {
    const parameters = { ...matchedParameters(selection), ...flameParameters(request) };
    return askAmounts<answers.FlameGraph>("flamegraph", parameters, { signal });
  }

  callGraph(selection: data.Selection, folding: data.Folding, limit: number, signal: AbortSignal) {
    const parameters = { ...matchedParameters(selection), ...foldingParameters(folding), limit };
    return askAmounts<answers.CallGraph>("callgraph", parameters, { signal });
  }

  breakdown(selection: data.Selection, subject: data.Subject, label: string, signal: AbortSignal) {
    const parameters = { ...tallyParameters(selection, subject), at: selection.at, label, limit: 1000 };
    return askJson<answers.Breakdown>("breakdown", parameters, { signal });
  }

  lines(selection: data.Selection, name: string, revision: string, signal: AbortSignal) {
    const parameters = {
      ...stackParameters(selection),
      function: name,
      exact: true,
      source: true,
      revision: revision === data.NO_VALUE ? null : revision,
    };
    return askAmounts<answers.Lines>("lines", parameters, { signal, seconds: LONG_WAIT });
  }

  timeline(selection: data.Selection, subject: data.Subject, split: string, signal: AbortSignal) {
    const parameters = { ...tallyParameters(selection, subject), group_by: split };
    return askJson<answers.Timeline>("timeline", parameters, { signal });
  }

  async metrics(scope: data.Scope, signal: AbortSignal) {
    return (await askJson<{ metrics: answers.Metric[] }>("metrics", scopeParameters(scope), { signal })).metrics;
  }

  metricTimeline(scope: data.Scope, name: string, step: number, signal: AbortSignal) {
    return askJson<answers.MetricTimeline>("metric-timeline", { ...scopeParameters(scope), name, step }, { signal });
  }

  profiles(selection: data.Selection, subject: data.Subject, signal: AbortSignal) {
    const parameters = { ...tallyParameters(selection, subject), at: selection.at };
    return askJson<answers.Profiles>("profiles", parameters, { signal, seconds: LONG_WAIT });
  }

  targets(signal: AbortSignal) {
    return askJson<answers.Targets>("targets", {}, { signal });
  }

  problems(signal: AbortSignal) {
    return askJson<answers.Problems>("ingest-problems", {}, { signal });
  }

  async pins(signal: AbortSignal) {
    return (await askJson<{ pins: answers.Pin[] }>("pins", {}, { signal })).pins;
  }

  createPin(name: string, scope: data.Scope) {
    return askJson<answers.Pin>("pins", { ...scopeParameters(scope), name }, { method: "POST", seconds: 3600 });
  }

  async deletePin(name: string) {
    await askJson("pins", { name }, { method: "DELETE" });
  }
}

/** One request has no rate, so the page gives its milliseconds in place of cores. */
async function askAmounts<T extends answers.Summary>(route: string, parameters: Parameters, options: Options) {
  const answer = await askJson<T>(route, parameters, options);
  return requestOf(String(parameters.query)) ? { ...answer, rate: null } : answer;
}

export function askInstructions(selection: data.Selection, name: string, signal: AbortSignal) {
  const parameters = { ...stackParameters(selection), function: name, exact: true };
  return askAmounts<answers.Instructions>("instructions", parameters, { signal, seconds: LONG_WAIT });
}

export function anyOf(names: string[] = []): string {
  const given = names.filter(Boolean);
  return given.length > 0 ? `^(?:${given.map(escapePattern).join("|")})$` : "";
}

function scopeParameters({ query, from, to }: data.Scope): Parameters {
  return { query, from, to };
}

function sampleParameters(selection: data.Selection): Parameters {
  const { type, focus = "", drop } = selection;
  return { ...scopeParameters(selection), type, focus: anyOf([focus]), ignore: anyOf(drop) };
}

function tallyParameters(selection: data.Selection, subject: data.Subject): Parameters {
  return {
    ...sampleParameters(selection),
    function: anyOf([subject.function ?? "", ...(subject.aliases ?? [])]),
    category: subject.category,
  };
}

export function stackParameters(selection: data.Selection): Parameters {
  return { ...sampleParameters(selection), at: selection.at, hide: anyOf(selection.hide) };
}

function matchedParameters(selection: data.Selection): Parameters {
  return { ...stackParameters(selection), match: selection.match };
}

export function flameParameters(request: data.FlameRequest): Parameters {
  const { invert, root, zoom = [], maxNodes, search } = request;
  return {
    ...foldingParameters(request),
    ...(zoom.length > 0 && { zoom: JSON.stringify(zoom), around: NODES_AROUND }),
    invert,
    root,
    max_nodes: maxNodes,
    find: search && `(?i)${escapePattern(search)}`,
  };
}

function foldingParameters({ recursion, frameworks }: Partial<data.Folding>): Parameters {
  return { fold_recursion: recursion, fold_frameworks: frameworks };
}
