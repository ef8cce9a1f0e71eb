// Before a package of Go, or before a class that is written as the JVM does.
const FOLDERS = /^(?:[\w.~-]+\/)+(?=[\w%$-]+(?:\.|::).)/;
// Before a class and its method. With just one part it would fit Go's "main.Server.Run" too.
const JAVA_PACKAGE = /^(?:[a-z][a-z\d_]*\.){2,}(?=[A-Z][\w$]*\.)/;
const GO_CLOSURE = /\.(?:func|gowrap|deferwrap)\d/;

/** Without folders or a Java package, such as "http.(*conn).serve" and "HashMap.get". */
export function shortName(name: string): string {
  return name.replace(FOLDERS.test(name) || GO_CLOSURE.test(name) ? FOLDERS : JAVA_PACKAGE, "");
}

// An operator or an arrow, whose signs are no brackets, or else a bracket.
const BRACKET = /operator(?:<=>|<<|>>|<|>|\(\)|\[\])|->|<-(?!\d)|[<>()[\]]/g;
// Of a list of arguments, unlike in "main.(*T).Run", "<T as Trait>::f" or "f (file.py:1)".
const BEFORE_LIST = /(?:[\p{L}\d_>)\]]|operator<<?)$/u;
const ELLIPSIS = "…";
const LONG_NAME = 100;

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

// A bracket, or the end of a qualifier. Pyroscope's agents start a name with "file:line - ".
const BRACKET_OR_JOINT = new RegExp(String.raw`${BRACKET.source}|[{}]|\.|::|:-?\d+ - `, "g");
// What says nothing by itself: a closure, a constructor, a hash, a number, or the rest of a file's name.
const NAMELESS =
  /^(?:(?:func|gowrap|deferwrap)?\d|[{.]|$|operator\(\)|<(?:cl)?init>|h[\da-f]{16}|[\w.-]*\/|(?:so|dll|exe|py|rb|rs|jl|php|[cm]?[jt]s|c|cc|cpp|h|go|java)\b)/;

/** Ever shorter forms of a name. It loses its arguments, and then its qualifiers one by one. */
export function shorterForms(name: string): string[] {
  const plain = shortName(withoutArguments(name));
  const forms = [shortName(name), plain];
  let depth = 0;
  for (const { 0: sign, index } of plain.matchAll(BRACKET_OR_JOINT)) {
    const rest = plain.slice(index + sign.length);
    if ("<([{".includes(sign)) depth++;
    else if (">)]}".includes(sign)) depth--;
    else if (depth === 0 && ".:".includes(sign[0]) && !NAMELESS.test(rest)) forms.push(rest);
  }
  return forms;
}

/** For a heading or a button: short and, if it is still long, without arguments. */
export function displayName(name: string): string {
  const short = shortName(name);
  return short.length > LONG_NAME ? withoutArguments(short) : short;
}

/** The end of a path, which is what tells files apart. */
export function shortPath(path: string): string {
  return path.split("/").slice(-3).join("/");
}

/** A path, and then ever shorter ends of it. */
export function pathForms(path: string, joint = "/"): string[] {
  return path.split(joint).map((_, index, parts) => (index === 0 ? path : ELLIPSIS + parts.slice(index).join(joint)));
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
