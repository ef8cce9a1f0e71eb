// Folders, then the package up to its first "." or "::". This fits Go, Java, C++ and Rust.
const QUALIFIED = /^((?:[\w.~-]+\/)*)([\w%-]+)(?:\.|::)(?=.)/;

export interface NameParts {
  /** Such as "net/http"; empty where the name has none. */
  packagePath: string;
  /** Without folders, such as "http.(*conn).serve". */
  short: string;
  /** Without the package, such as "(*conn).serve". */
  bare: string;
}

export function splitName(name: string): NameParts {
  const match = QUALIFIED.exec(name);
  if (!match) return { packagePath: "", short: name, bare: name };
  const [qualifier, folders, packageName] = match;
  return { packagePath: folders + packageName, short: name.slice(folders.length), bare: name.slice(qualifier.length) };
}

// An operator or an arrow, whose signs are no brackets, or else a bracket.
const BRACKET = /operator(?:<=>|<<|>>|<|>|\(\)|\[\])|->|<-(?!\d)|[<>()[\]]/g;
// Of a list of arguments, unlike in "main.(*T).Run", "<T as Trait>::f" or "f (file.py:1)".
const BEFORE_LIST = /(?:[\p{L}\d_>)\]]|operator<<?)$/u;
const ELLIPSIS = "…";
const TABLE_WIDTH = 100;

/** With "…" for each list of template or function arguments. Unchanged if its brackets do not pair up. */
export function withoutArguments(name: string): string {
  let text = "";
  let done = 0;
  let depth = 0;
  let list: { start: number; depth: number } | null = null;
  for (const { 0: sign, index } of name.matchAll(BRACKET)) {
    if (sign.length > 1) continue;
    if ("<([".includes(sign)) {
      if (!list && BEFORE_LIST.test(name.slice(Math.max(0, index - "operator<<".length), index)))
        list = { start: index + 1, depth };
      depth++;
    } else if (--depth === list?.depth) {
      if (index - list.start > 3) [text, done] = [text + name.slice(done, list.start) + ELLIPSIS, index];
      list = null;
    }
  }
  return depth === 0 ? text + name.slice(done) : name;
}

/** For a row of a table or a button: without folders and, if it is long, without arguments. */
export function displayName(name: string): string {
  const { short } = splitName(name);
  return short.length > TABLE_WIDTH ? withoutArguments(short) : short;
}

/** The end of a path, which is what tells files apart. */
export function shortPath(path: string): string {
  return path.split("/").slice(-3).join("/");
}

/** What a search means, in the graph and the table alike: plain text anywhere in the name, in any case. */
export function searchFor(text: string): (name: string) => boolean {
  const needle = text.toLowerCase();
  return (name) => name.toLowerCase().includes(needle);
}

/** 32-bit FNV-1a over UTF-16 code units. Links hold these hashes, so the result must never change. */
export function hashName(name: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return hash >>> 0;
}
