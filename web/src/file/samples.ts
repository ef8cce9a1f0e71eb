// Choosing among the samples of a file. Values are by sample, with a zero for each that is not chosen.
import type { BreakdownRow } from "../data/answers";
import { parseSelector, type Matcher } from "../data/selector";
import type { Selection, Subject } from "../data/source";
import { wholeMatcher } from "./pattern";
import type { WholeProfile } from "./whole-profile";

/** By node: 1 if its stack has a frame for which `test` holds. */
function stacksWith({ nodes }: WholeProfile, test: (frame: number) => boolean): Uint8Array {
  const found = new Uint8Array(nodes.up.length);
  for (let node = 1; node < found.length; node++)
    found[node] = found[node - nodes.up[node]] || +test(nodes.frame[node]);
  return found;
}

/** Whether a frame is of one of these functions. */
export function frameTest({ strings, frames }: WholeProfile, names: string[]): (frame: number) => boolean {
  const wanted = new Set(names.map((name) => strings.indexOf(name)));
  return (frame) => wanted.has(frames.name[frame]);
}

function valuesOf(labels: WholeProfile["label_sets"][number], name: string): string[] {
  return labels.filter((label) => label.name === name).map(({ value }) => value);
}

function labelTest({ name, operator, value }: Matcher): (labels: WholeProfile["label_sets"][number]) => boolean {
  const fits = operator.endsWith("~") ? wholeMatcher(value) : (text: string) => text === value;
  return (labels) => {
    const texts = valuesOf(labels, name);
    return (texts.length > 0 ? texts : [""]).some(fits) !== operator.startsWith("!");
  };
}

export function chosenByLabel(profile: WholeProfile, values: number[], query: string): number[] {
  if (!query) return values;
  const tests = parseSelector(query)?.matchers.map(labelTest);
  if (!tests) throw new Error('This is no selector. Write it as {endpoint="login", thread=~"worker.*"}.');
  const fits = profile.label_sets.map((labels) => tests.every((test) => test(labels)));
  return values.map((value, row) => (fits[profile.samples.labels[row]] ? value : 0));
}

/** As on the server, a sample that hiding leaves with no frame is dropped. */
export function chosenByStack(profile: WholeProfile, values: number[], selection: Selection): number[] {
  const { focus, drop = [], hide = [] } = selection;
  const keep = (wanted: number, found: Uint8Array) =>
    (values = values.map((value, row) => (found[profile.samples.node[row]] === wanted ? value : 0)));
  if (focus) keep(1, stacksWith(profile, frameTest(profile, [focus])));
  if (drop.length > 0) keep(0, stacksWith(profile, frameTest(profile, drop)));
  if (hide.length > 0) {
    const isHidden = frameTest(profile, hide);
    keep(1, stacksWith(profile, (frame) => !isHidden(frame)).fill(1, 0, 1));
  }
  return values;
}

export function chosenBySubject(profile: WholeProfile, values: number[], subject: Subject): number[] {
  const { node, categories } = profile.samples;
  if (subject.function) {
    const found = stacksWith(profile, frameTest(profile, [subject.function]));
    return values.map((value, row) => found[node[row]] * value);
  }
  const bit = profile.categories.indexOf(subject.category ?? "");
  return subject.category ? values.map((value, row) => ((categories[row] >> bit) & 1) * value) : values;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

/** By the value of a label, which is "" for what lacks it. */
export function sumsByLabel(profile: WholeProfile, values: number[], name: string): Map<string, number> {
  const texts = profile.label_sets.map((labels) => valuesOf(labels, name).join(", "));
  const sums = new Map<string, number>();
  values.forEach((value, row) => {
    const text = texts[profile.samples.labels[row]];
    if (value !== 0) sums.set(text, (sums.get(text) ?? 0) + value);
  });
  return sums;
}

export function breakdownOf(profile: WholeProfile, whole: number[], part: number[], label: string): BreakdownRow[] {
  const parts = sumsByLabel(profile, part, label);
  return [...sumsByLabel(profile, whole, label)]
    .map(([value, all]) => ({ value, total: parts.get(value) ?? 0, share: all && (parts.get(value) ?? 0) / all }))
    .sort((a, b) => Math.abs(b.total) - Math.abs(a.total));
}
