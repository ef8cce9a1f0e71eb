import { currentTenant } from "../access/session";
import { formatView, parseView, type View } from "./view";

/** Where in the URL the view is. A file uses the fragment, since its query may belong to whatever serves it. */
export type AddressPart = "search" | "hash";

/** "replace" is for changes that Back should skip, such as each letter of a search. */
export type HistoryEntry = "push" | "replace";

export function readView(part: AddressPart): View {
  return parseView(location[part].slice(1));
}

export function addressOf(part: AddressPart, view: View): string {
  const address = new URL(location.href);
  address[part] = formatView(view);
  if (part === "search" && currentTenant()) address.searchParams.set("tenant", currentTenant());
  return address.href;
}

/** Returns the new view, or null if the change makes no difference. */
export function changeView(part: AddressPart, change: Partial<View>, entry: HistoryEntry): View | null {
  const current = readView(part);
  const next = { ...current, ...change };
  if (formatView(next) === formatView(current)) return null;
  history[entry === "push" ? "pushState" : "replaceState"](history.state, "", addressOf(part, next));
  return readView(part);
}

/** Begins an entry of the history for a dropped file, which no URL can name. Later entries inherit it. */
export function pushFile(id: number): void {
  history.pushState({ file: id }, "");
}

/** That of the current entry, if a file was dropped before it. It outlasts a reload, though the file does not. */
export function currentFile(): number | undefined {
  return (history.state as { file?: number } | null)?.file;
}
