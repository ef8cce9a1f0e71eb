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
