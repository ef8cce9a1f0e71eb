import type { FunctionLines, LineCost, SourceText } from "../data/answers";
import type { NameTree } from "./name-tree";
import type { WholeProfile } from "./whole-profile";

/** Gives each distinct thing that the nodes map to a number, and adds up the stacks that hold it. */
function tally<T extends { total: number }>(
  tree: NameTree,
  keyOf: (node: number) => string | null,
  make: (node: number) => T,
) {
  const ids = new Map<string, number>();
  const items: T[] = [];
  const keys = tree.parent.map((_, node) => {
    const key = node === 0 ? null : keyOf(node);
    if (key === null) return -1;
    if (!ids.has(key)) ids.set(key, items.push(make(node)) - 1);
    return ids.get(key)!;
  });
  tree.totalsByKey(keys, items.length).forEach((total, id) => (items[id].total = total));
  return { items, of: (node: number): T | undefined => items[keys[node]] };
}

const byTotal = (a: { total: number }, b: { total: number }) => Math.abs(b.total) - Math.abs(a.total);

/** What each line of the functions of one name costs. The names of `tree` are frames. */
export function linesOf({ strings, frames }: WholeProfile, tree: NameTree, name: string): FunctionLines[] {
  const nameIndex = strings.indexOf(name);
  const field = (key: keyof typeof frames, node: number) => frames[key][tree.frame[node]];
  const functionKey = (node: number) =>
    node > 0 && field("name", node) === nameIndex ? `${field("file", node)} ${field("start_line", node)}` : null;
  const lineKey = (node: number) => functionKey(node) && `${functionKey(node)} ${field("line", node)}`;
  const callKey = (node: number) =>
    lineKey(tree.parent[node]) && `${lineKey(tree.parent[node])} ${field("name", node)}`;

  const functions = tally(tree, functionKey, (node): FunctionLines => {
    return {
      name,
      file: strings[field("file", node)],
      start_line: field("start_line", node),
      self: 0,
      total: 0,
      lines: [],
    };
  });
  const lines = tally(tree, lineKey, (node) => {
    const line: LineCost = { line: field("line", node), self: 0, total: 0, calls: [] };
    functions.of(node)!.lines.push(line);
    return line;
  });
  tally(tree, callKey, (node) => {
    const call = { name: strings[field("name", node)], total: 0 };
    lines.of(tree.parent[node])!.calls.push(call);
    return call;
  });
  tree.self.forEach((self, node) => {
    for (const cost of [functions.of(node), lines.of(node)]) if (cost) cost.self += self;
  });
  for (const { calls } of lines.items) calls.sort(byTotal);
  for (const found of functions.items) found.lines.sort((a, b) => a.line - b.line);
  return functions.items.sort(byTotal);
}

/** Source is listed under a function's own name, which in folded stacks is only a part of its frames' names. */
export function embeddedSource(
  { sources = [] }: WholeProfile,
  { name, file, lines }: FunctionLines,
): SourceText | undefined {
  const holds = ({ first_line, lines: texts }: SourceText) =>
    lines.some(({ line }) => line >= first_line && line < first_line + texts.length);
  const inFile = sources.filter((entry) => entry.file === file || entry.file === "");
  return [
    ...inFile.filter((entry) => entry.name === name),
    ...inFile.filter((entry) => name.includes(entry.name)),
  ].find(({ source }) => holds(source))?.source;
}
