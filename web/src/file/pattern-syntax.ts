// Reads a regular expression as the server does: in RE2's syntax (https://github.com/google/re2/wiki/Syntax), with a
// dot that matches a newline too.
import { badPattern, PatternText, readClass, readLetter, readNamedClass, spelled } from "./pattern-letters";

/** An atom is sticky, and takes one character or, if it asserts something, none. */
export type Expression =
  | { kind: "atom"; atom: RegExp }
  | { kind: "choice"; branches: Expression[][] }
  | { kind: "repeat"; body: Expression; least: number; most: number };

// Also for repetitions inside each other, multiplied.
const MOST_REPEATS = 1000;
const DEEPEST = 1000;

// A brace that starts no such count stands for itself. Laziness cannot change whether a whole text matches.
const REPETITION = /(?:([*+?])|\{(0|[1-9]\d{0,8})(,(0|[1-9]\d{0,8})?)?\})\??/y;
const FLAGS = /\(\?([imsU]*)(?:-([imsU]+))?([:)])/y;
const GROUP = /\((?!\?)|\(\?P<[\p{L}\p{Mn}\p{Mc}\p{Nd}\p{Nl}\p{Pc}]+>/uy;
const QUOTATION = /\\Q([^]*?)(?:\\E|$)/y;

type Flags = ReadonlySet<string>;

/** Throws if RE2 would refuse the text. */
export function parsePattern(source: string): Expression {
  const text = new PatternText(source);
  const whole = readChoice(text, new Set("s"), 0);
  if (!text.atEnd) throw badPattern("this ) closes nothing", source);
  return whole;
}

/** Up to the end of the group, which is also how long a change of flags lasts. */
function readChoice(text: PatternText, flags: Flags, depth: number): Expression {
  if (depth > DEEPEST) throw badPattern(`groups may be ${DEEPEST} deep at most`, text.source);
  let items: Expression[] = [];
  const branches = [items];
  while (!text.atEnd && !text.sees(")")) {
    let found: RegExpExecArray | null;
    if (text.take(/\|/y)) {
      branches.push((items = []));
    } else if ((found = text.take(REPETITION))) {
      if (text.take(REPETITION)) throw badPattern("a repetition cannot follow another", text.since(found.index));
      items.push(repeated(items.pop(), found));
    } else if ((found = text.take(QUOTATION))) {
      for (const letter of found[1]) items.push(atomOf(spelled(letter.codePointAt(0)!), flags));
    } else if ((found = text.take(FLAGS))) {
      const [, set, cleared = "", end] = found;
      const changed = new Set([...flags, ...set].filter((flag) => !cleared.includes(flag)));
      if (end === ")") flags = changed;
      else items.push(readGroup(text, changed, depth));
    } else {
      items.push(text.take(GROUP) ? readGroup(text, flags, depth) : readAtom(text, flags));
    }
  }
  return { kind: "choice", branches };
}

function readGroup(text: PatternText, flags: Flags, depth: number): Expression {
  const group = readChoice(text, flags, depth + 1);
  if (!text.take(/\)/y)) throw badPattern("a ( is never closed", text.source);
  return group;
}

function repeated(body: Expression | undefined, [written, sign, from, comma, to]: RegExpExecArray): Expression {
  if (!body) throw badPattern("there is nothing to repeat", written);
  const least = sign ? Number(sign === "+") : Number(from);
  const most = sign === "?" ? 1 : sign || comma ? Number(to ?? Infinity) : least;
  if (most < least) throw badPattern("the smaller count must come first", written);
  const repeat: Expression = { kind: "repeat", body, least, most };
  if (!sign && repeatsIn(repeat) > MOST_REPEATS)
    throw badPattern(`at most ${MOST_REPEATS} repeats are allowed`, written);
  return repeat;
}

function repeatsIn(expression: Expression): number {
  if (expression.kind === "atom") return 1;
  if (expression.kind === "choice")
    return expression.branches.flat().reduce((most, item) => Math.max(most, repeatsIn(item)), 1);
  const { body, least, most } = expression;
  return Math.max(1, most === Infinity ? least : most) * repeatsIn(body);
}

// What other dialects have, and why it is refused.
const REFUSED: [RegExp, string][] = [
  [/\(\?<?[=!]/y, "RE2 has no look-ahead or look-behind"],
  [/\\[1-7](?![0-7])|\\[89gk]|\(\?P=/y, "RE2 has no back-references"],
  [/\(\?(?:P?<|')[^>']*[>']?/y, "a group is named as in (?P<name>...)"],
  [/\(\?[-imsU]*[^]?/uy, "RE2 has no such group or flag"],
  [/\\C/y, "single bytes cannot be matched in a file"],
];

function readAtom(text: PatternText, flags: Flags): Expression {
  for (const [syntax, reason] of REFUSED) {
    const found = text.take(syntax);
    if (found) throw badPattern(reason, found[0]);
  }
  const assertion = text.take(/[$^]|\\[AzbB]/y)?.[0];
  if (assertion) return { kind: "atom", atom: assertionOf(assertion, flags.has("m")) };
  if (text.take(/\./y)) return atomOf(flags.has("s") ? "[^]" : "[^\\n]", flags);
  return atomOf(readClass(text) ?? readNamedClass(text) ?? spelled(readLetter(text)), flags);
}

/** JavaScript's own flag for lines would end one at more than a newline. */
function assertionOf(written: string, byLines: boolean): RegExp {
  if (written === "^" && byLines) return /(?<=^|\n)/y;
  if (written === "$" && byLines) return /(?=$|\n)/y;
  return new RegExp(written === "\\A" ? "^" : written === "\\z" ? "$" : written, "y");
}

function atomOf(source: string, flags: Flags): Expression {
  return { kind: "atom", atom: new RegExp(source, flags.has("i") ? "iuy" : "uy") };
}
