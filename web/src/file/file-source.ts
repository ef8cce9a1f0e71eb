import type * as answers from "../data/answers";
import * as data from "../data/source";
import { searchFor } from "../text/function-names";
import { callGraphOf } from "./call-graph";
import type { FileServer } from "./file-server";
import { inverted } from "./invert";
import { embeddedSource, linesOf } from "./lines";
import { costsByName, graphOf, mergeStacks, rowOf, type NameTree } from "./name-tree";
import { reshaped } from "./reshape";
import { breakdownOf, chosenByLabel, chosenByStack, chosenBySubject, frameTest, sum, sumsByLabel } from "./samples";
import type { Column, WholeProfile } from "./whole-profile";

// An inverted graph is made down to frames of this share of the zoomed one, which is about a pixel.
const INVERTED_DETAIL = 1 / 2000;

/** Answers from a whole profile in the page's memory. Only source and downloads need a server. */
export class FileSource implements data.DataSource {
  readonly store = null;
  readonly title: string;
  readonly download: data.DataSource["download"];
  readonly instructions: data.DataSource["instructions"];
  readonly lntFiles: data.LntFiles | null;
  private last: { key: string; tree: NameTree } | null = null;

  constructor(
    private readonly profile: WholeProfile,
    private readonly server: FileServer | null = null,
  ) {
    this.title = profile.title;
    this.download = server?.download ?? null;
    this.instructions = server?.instructions ?? null;
    const { lnt } = profile;
    this.lntFiles = server && lnt ? { names: lnt.files, counter: lnt.counter, askAbout: server.askAbout } : null;
  }

  types(): Promise<answers.ProfileType[]> {
    const { columns, default_column } = this.profile;
    return Promise.resolve(
      columns.map((column, index) => {
        const { type, unit, kind } = column;
        return { id: idOf(column), type, unit, kind, is_default: index === default_column };
      }),
    );
  }

  labels(): Promise<answers.Labels> {
    const names = [...new Set(this.profile.label_sets.flat().map(({ name }) => name))].sort();
    return Promise.resolve({
      labels: names.map((name) => ({ name, value_count: this.valuesOf(name).length, on_samples: true })),
    });
  }

  labelValues(_: data.Scope, name: string, search: string): Promise<answers.LabelValues> {
    const values = this.valuesOf(name).filter(searchFor(search));
    return Promise.resolve({
      values: values.slice(0, data.MOST_LABEL_VALUES).map((value) => ({ value })),
      has_more: values.length > data.MOST_LABEL_VALUES,
    });
  }

  top(selection: data.Selection, { group, limit }: data.TopRequest): Promise<answers.Top> {
    return this.report(selection, (values) => ({
      functions: this.rows(selection, values, group).slice(0, limit || undefined),
      categories: this.profile.categories.map((name) => ({
        name,
        total: sum(chosenBySubject(this.profile, values, { category: name })),
      })),
    }));
  }

  flameGraph(selection: data.Selection, request: data.FlameRequest): Promise<answers.FlameGraph> {
    const { profile } = this;
    return this.report(selection, (values) => {
      const tree = reshaped(profile, this.functionTree(selection, values), request);
      const matched = request.search ? { matched: matchedIn(profile, tree, request.search) } : {};
      if (!request.invert) return { ...graphOf(profile, tree), omitted_nodes: 0, ...matched };
      const zoom = (request.zoom ?? []).map((name) => profile.strings.indexOf(name));
      const turned = inverted(tree, zoom, request.maxNodes === 0 ? 0 : INVERTED_DETAIL);
      return { ...graphOf(profile, turned.tree, turned.total), omitted_nodes: turned.omitted, ...matched };
    });
  }

  callGraph(selection: data.Selection, folding: data.Folding, limit: number): Promise<answers.CallGraph> {
    return this.report(selection, (values) =>
      callGraphOf(this.profile, reshaped(this.profile, this.functionTree(selection, values), folding), limit),
    );
  }

  breakdown(selection: data.Selection, subject: data.Subject, label: string): Promise<answers.Breakdown> {
    return this.report(selection, (values) => {
      const rows = breakdownOf(this.profile, values, chosenBySubject(this.profile, values, subject), label);
      return { label, values: rows, value_count: rows.length };
    });
  }

  async lines(selection: data.Selection, name: string, _: string, signal?: AbortSignal): Promise<answers.Lines> {
    const { profile, server } = this;
    const report = await this.report(selection, (values) => {
      const tree = this.merged(selection, values, [...profile.frames.name.keys()], profile.frames.name.length);
      return { functions: linesOf(profile, tree, name), source_configured: profile.sources !== undefined };
    });
    for (const found of report.functions) {
      const served = await server?.source(found, signal);
      found.source = served ? served.source : embeddedSource(profile, found);
      report.source_configured ||= served?.source_configured ?? false;
    }
    return report;
  }

  private valuesOf(name: string): string[] {
    const labels = this.profile.label_sets.flat().filter((label) => label.name === name);
    return [...new Set(labels.map(({ value }) => value))].sort();
  }

  private rows(selection: data.Selection, values: number[], group: string): answers.TopRow[] {
    const { profile } = this;
    const { strings, frames } = profile;
    if (group === "package" || group === "file") {
      return costsByName(this.merged(selection, values, frames[group])).map((cost) => rowOf(profile, cost));
    }
    if (group.startsWith("label:")) {
      const sums = sumsByLabel(profile, values, group.slice("label:".length));
      return [...sums].map(([name, total]) => ({ name: name || data.NO_VALUE, self: total, total }));
    }
    return costsByName(this.functionTree(selection, values)).map((cost) => ({
      ...rowOf(profile, cost),
      package: strings[frames.package[cost.frame]],
      file: strings[frames.file[cost.frame]],
    }));
  }

  /** `make` gets the values of the selected samples. */
  private async report<T>(selection: data.Selection, make: (values: number[]) => T): Promise<answers.Summary & T> {
    const { columns, work, warnings } = this.profile;
    const column = columns.find((candidate) => idOf(candidate) === selection.type);
    if (!column) throw new Error(`This file has no sample type "${selection.type}".`);
    const labelled = chosenByLabel(this.profile, column.values, selection.query);
    const values = chosenByStack(this.profile, labelled, selection);
    const total = values === column.values ? column.total : sum(values);
    const { type, unit, kind, profiles } = column;
    const unfiltered = values === labelled ? {} : { unfiltered_total: sum(labelled) };
    return Promise.resolve({ type, unit, kind, total, ...unfiltered, profiles, work, warnings, ...make(values) });
  }

  private functionTree(selection: data.Selection, values: number[]): NameTree {
    const key = JSON.stringify(selection);
    if (this.last?.key !== key) this.last = { key, tree: this.merged(selection, values, this.profile.frames.name) };
    return this.last.tree;
  }

  private merged(
    { hide = [] }: data.Selection,
    values: number[],
    names: number[],
    count = this.profile.strings.length,
  ) {
    const isHidden = frameTest(this.profile, hide);
    return mergeStacks(
      this.profile,
      values,
      names.map((name, frame) => (isHidden(frame) ? -1 : name)),
      count,
    );
  }
}

function matchedIn({ strings }: WholeProfile, tree: NameTree, search: string): number {
  const isMatch = strings.map(searchFor(search));
  return tree.totalsByKey(
    tree.name.map((name) => (isMatch[name] ? 0 : -1)),
    1,
  )[0];
}

/** A sample type's name may be empty, but an empty id asks for the default. */
function idOf({ type }: Column): string {
  return type || "(unnamed)";
}
