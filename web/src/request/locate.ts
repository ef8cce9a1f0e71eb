import type { Span } from "../data/answers";
import type { DataSource, Scope, Selection, Store, TimeRange } from "../data/source";
import { fixedRange, presetRange, roughSpan } from "../state/range";

/** Most links are to a recent request, and each of these takes longer to search than the one before. */
export const SEARCHED_RANGES = ["1h", "24h", "30d"].map(presetRange);

/** The types whose samples agents label with spans. */
const TIMED_TYPES = ["cpu", "wall"];

// In seconds. A profile belongs to the range that holds its start, which may be this long before the request's.
const LONGEST_PROFILE = 300;

/** The range of a link, with room for the profiles that began before it. Grafana writes times in milliseconds. */
export function linkedRange({ from, to }: TimeRange, now: number): TimeRange[] {
  const inSeconds = (text: string) => text.replace(/^(\d{10})\d{3}$/, "$1");
  const span = roughSpan({ from: inSeconds(from), to: inSeconds(to) }, now);
  return span && span.from <= span.to ? [fixedRange({ from: span.from - LONGEST_PROFILE, to: span.to + 1 })] : [];
}

function around(spans: Span[]): TimeRange {
  return fixedRange({ from: Math.min(...spans.map(({ from }) => from)), to: Math.max(...spans.map(({ to }) => to)) });
}

/** Finds the samples of a request in time. */
export class Locator {
  constructor(
    private readonly source: DataSource,
    private readonly store: Store,
    private readonly signal: AbortSignal,
  ) {}

  /** The first of the queries that has samples, with the time of the profiles that hold them. */
  async find(queries: string[], ranges: TimeRange[]): Promise<Selection | null> {
    for (const range of ranges) {
      for (const query of queries) {
        const found = await this.findIn({ query, ...range });
        if (found) return found;
      }
    }
    return null;
  }

  private async findIn(scope: Scope): Promise<Selection | null> {
    const types = await this.source.types(scope, this.signal);
    const timed = TIMED_TYPES.flatMap((name) => types.filter(({ type }) => type === name));
    for (const { id } of timed.length > 0 ? timed : types) {
      const selection = { ...scope, type: id };
      const range = await this.timeOf(selection);
      if (range) return { ...selection, ...range };
    }
    return null;
  }

  /** The timeline reads roll-ups, and leaves few profiles to be read one by one. */
  private async timeOf(selection: Selection): Promise<TimeRange | null> {
    const { series, step } = await this.store.timeline(selection, {}, "", this.signal);
    const busy = series.flatMap(({ points }) => points).filter(({ value }) => value !== 0);
    if (busy.length === 0) return null;
    const steps = around(busy.map(({ time }) => ({ from: time - LONGEST_PROFILE, to: time + step + LONGEST_PROFILE })));
    const { items, profiles } = await this.store.profiles({ ...selection, ...steps }, {}, this.signal);
    const holding = items.filter(({ total }) => total !== 0);
    const areAll = holding.length < items.length || items.length >= profiles;
    return holding.length > 0 && areAll ? around(holding) : steps;
  }
}
