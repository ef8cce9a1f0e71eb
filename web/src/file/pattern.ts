// Matches a file's labels as the server matches stored ones. One RegExp would not do: in the browsers that the page
// supports it cannot change its flags midway, and it may backtrack for ever. So this follows all ways at once, as RE2 does.
import { badPattern } from "./pattern-letters";
import { parsePattern, type Expression } from "./pattern-syntax";

// In states, beyond two for each character of the pattern. The server's limit is about the same.
const MOST_GROWTH = 10_000;

/** It leads to all of `next`, if it has no atom or its atom matches. */
interface State {
  atom?: RegExp;
  next: State[];
}

/** Whether all of a text matches a regular expression in RE2's syntax. Throws if `source` is none. */
export function wholeMatcher(source: string): (text: string) => boolean {
  const end: State = { next: [] };
  const start = statesOf(source, end);
  // Many samples share each value.
  const known = new Map<string, boolean>();
  return (text) => {
    if (!known.has(text)) known.set(text, leadsTo(start, end, text));
    return known.get(text)!;
  };
}

/** Returns the first state. */
function statesOf(source: string, end: State): State {
  let room = 2 * source.length + MOST_GROWTH;
  function before(next: State, expression: Expression): State {
    if (room-- === 0) throw badPattern("it is too large once its repetitions are spelled out", source);
    if (expression.kind === "atom") return { atom: expression.atom, next: [next] };
    if (expression.kind === "choice")
      return { next: expression.branches.map((items) => items.reduceRight(before, next)) };

    const { body, least, most } = expression;
    let first = next;
    let needed = least;
    if (most === Infinity) {
      const again: State = { next: [next] };
      const once = before(again, body);
      again.next.push(once);
      first = needed-- > 0 ? once : again;
    } else {
      for (let count = least; count < most; count++) first = { next: [before(first, body), next] };
    }
    for (; needed > 0; needed--) first = before(first, body);
    return first;
  }
  return before(end, parsePattern(source));
}

function leadsTo(start: State, end: State, text: string): boolean {
  let here = new Set([start]);
  for (let at = 0; here.size > 0; at += text.codePointAt(at)! > 0xffff ? 2 : 1) {
    const onward = new Set<State>();
    // The loop also visits what it adds.
    for (const { atom, next } of here) {
      if (atom) atom.lastIndex = at;
      if (atom && !atom.test(text)) continue;
      for (const state of next) (atom && atom.lastIndex > at ? onward : here).add(state);
    }
    if (at === text.length) return here.has(end);
    here = onward;
  }
  return false;
}
