import type { DataSource, FlameGraph, ProfileType, Selection, Summary, Top } from "./source";
import { flameGraphOf, functionsOf, type Column, type WholeProfile } from "./whole-profile";

type Choice = Pick<Selection, "type">;

/** Answers from the profile that an exported file carries, with no request. */
export class EmbeddedSource implements DataSource {
  readonly store = null;
  readonly title: string;
  private readonly graphs = new Map<Column, ReturnType<typeof flameGraphOf>>();

  constructor(private readonly profile: WholeProfile) {
    this.title = profile.title;
  }

  types(): Promise<ProfileType[]> {
    return Promise.resolve(
      this.profile.columns.map((column, index) => {
        const { type, unit, kind } = column;
        return { id: idOf(column), name: "", type, unit, kind, is_default: index === this.profile.default_column };
      }),
    );
  }

  top(choice: Choice): Promise<Top> {
    return this.report(choice, (column) => ({ functions: functionsOf(this.graph(column)) }));
  }

  flameGraph(choice: Choice): Promise<FlameGraph> {
    return this.report(choice, (column) => ({ ...this.graph(column), omitted_nodes: 0 }));
  }

  private report<T>(choice: Choice, make: (column: Column) => T): Promise<Summary & T> {
    const { columns, work, warnings } = this.profile;
    const column = columns.find((candidate) => idOf(candidate) === choice.type);
    if (!column) return Promise.reject(new Error(`This file has no sample type "${choice.type}".`));
    const { type, unit, kind, total, profiles } = column;
    return Promise.resolve({ type, unit, kind, total, profiles, work, warnings, ...make(column) });
  }

  private graph(column: Column) {
    const graph = this.graphs.get(column) ?? flameGraphOf(this.profile, column.values);
    this.graphs.set(column, graph);
    return graph;
  }
}

/** A sample type's name may be empty, but an empty id asks for the default. */
function idOf({ type }: Column): string {
  return type || "(unnamed)";
}
