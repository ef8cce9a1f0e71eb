// The parts of RE2's syntax that stand for one character. Each is rewritten for a JavaScript RegExp with the flag u.

const LONGEST_QUOTED = 200;

export function badPattern(reason: string, part: string): Error {
  return new Error(`Bad regular expression: ${reason}: ${part.slice(0, LONGEST_QUOTED)}`);
}

/** A regular expression, and how far it has been read. */
export class PatternText {
  at = 0;

  constructor(readonly source: string) {}

  get atEnd(): boolean {
    return this.at === this.source.length;
  }

  sees(start: string): boolean {
    return this.source.startsWith(start, this.at);
  }

  /** Moves past the sticky `syntax` if that comes next. */
  take(syntax: RegExp): RegExpExecArray | null {
    syntax.lastIndex = this.at;
    const found = syntax.exec(this.source);
    if (found) this.at = syntax.lastIndex;
    return found;
  }

  since(start: number): string {
    return this.source.slice(start, this.at);
  }
}

const ASCII_CLASSES = new Map(
  Object.entries({
    alnum: "0-9A-Za-z",
    alpha: "A-Za-z",
    ascii: "\\x00-\\x7f",
    blank: "\\t ",
    cntrl: "\\x00-\\x1f\\x7f",
    digit: "0-9",
    graph: "!-~",
    lower: "a-z",
    print: " -~",
    punct: "!-/:-@\\[-`{-~",
    space: "\\t-\\r ",
    upper: "A-Z",
    word: "0-9A-Za-z_",
    xdigit: "0-9A-Fa-f",
  }),
);
const PERL_CLASSES: Record<string, string> = { d: "0-9", s: "\\t\\n\\f\\r ", w: "0-9A-Za-z_" };
const CATEGORY = /^(?:C[cfos]|L[lmotu]?|M[cen]?|N[dlo]?|P[cdefios]?|S[ckmo]?|Z[lps]?)$/;
const LAST_CODE_POINT = 0x10ffff;

export function spelled(codePoint: number): string {
  return `\\u{${codePoint.toString(16)}}`;
}

function bracketed(members: string, isNegated: boolean): string {
  return `[${isNegated ? "^" : ""}${members}]`;
}

/** The code point of a plain or escaped character. The text must not be at its end. */
export function readLetter(text: PatternText): number {
  const start = text.at;
  const plain = text.take(/[^\\]|\\(?![0-9A-Za-z])\p{ASCII}/uy)?.[0];
  if (plain) return plain.codePointAt(plain.startsWith("\\") ? 1 : 0)!;
  const control = text.take(/\\([afnrtv])/y)?.[1];
  if (control) return "\x07\f\n\r\t\v".charCodeAt("afnrtv".indexOf(control));
  const octal = text.take(/\\(0[0-7]{0,2}|[0-7]{2,3})/y)?.[1];
  if (octal) return parseInt(octal, 8);
  const hex = text.take(/\\x(?:([\da-fA-F]{2})|\{([\da-fA-F]+)\})/y);
  const code = hex && parseInt(hex[1] ?? hex[2], 16);
  if (code !== null && code <= LAST_CODE_POINT) return code;
  if (!hex) text.take(/\\[^]?/uy);
  throw badPattern("RE2 has no such escape", text.since(start));
}

/** Such as `\d`, `\pL` or `\P{Greek}`, if one comes next. */
export function readNamedClass(text: PatternText): string | null {
  const perl = text.take(/\\([dswDSW])/y)?.[1];
  if (perl) return bracketed(PERL_CLASSES[perl.toLowerCase()], perl === perl.toUpperCase());
  const unicode = text.take(/\\([pP])(?:\{(\^?)([^}]*)\}|([^]))/uy);
  if (!unicode) return null;
  const [written, letter, caret, long, short] = unicode;
  const members = unicodeClass(long ?? short);
  if (members === null) throw badPattern("there is no such class", written);
  return bracketed(members, (letter === "P") !== (caret === "^"));
}

function unicodeClass(name: string): string | null {
  // JavaScript's also has the code points that are not assigned.
  if (name === "C") return "\\p{Cc}\\p{Cf}\\p{Co}\\p{Cs}";
  if (name === "Any" || CATEGORY.test(name)) return `\\p{${name}}`;
  try {
    return new RegExp(`\\p{Script=${name}}`, "u").source;
  } catch {
    return null;
  }
}

function readAsciiClass(text: PatternText): string | null {
  const found = text.take(/\[:(\^?)([^]*?):\]/y);
  if (!found) return null;
  const members = ASCII_CLASSES.get(found[2]);
  if (members === undefined) throw badPattern("there is no such class", found[0]);
  return bracketed(members, found[1] === "^");
}

function readRange(text: PatternText): string {
  const start = text.at;
  const first = readLetter(text);
  const last = text.take(/-(?=[^\]])/y) ? readLetter(text) : first;
  if (last < first) throw badPattern("this range runs backwards", text.since(start));
  return `[${spelled(first)}-${spelled(last)}]`;
}

/** A class in brackets, if one comes next. A `]` that is its first member stands for itself. */
export function readClass(text: PatternText): string | null {
  const opening = text.take(/\[\^?/y);
  if (!opening) return null;
  const members: string[] = [];
  do {
    if (text.atEnd) throw badPattern("a [ is never closed", text.since(opening.index));
    members.push(readAsciiClass(text) ?? readNamedClass(text) ?? readRange(text));
  } while (!text.take(/\]/y));
  return opening[0] === "[" ? members.join("|") : `(?!${members.join("|")})[^]`;
}
