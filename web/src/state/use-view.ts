import { useState } from "preact/hooks";
import { useWindowEvent } from "../browser/hooks";
import { formatView, parseView, type View } from "./view";

/** Changes the view. "replace" is for changes that Back should skip, such as each letter of a search. */
export type UpdateView = (change: Partial<View>, entry?: "push" | "replace") => void;

/** The view lives in the URL alone, so links, reloading and Back need no other care. */
export function useView(): [View, UpdateView] {
  const [view, setView] = useState(() => parseView(location.search));
  useWindowEvent("popstate", () => setView(parseView(location.search)));

  const update: UpdateView = (change, entry = "push") => {
    const current = parseView(location.search);
    const next = { ...current, ...change };
    const queryString = formatView(next);
    if (queryString === formatView(current)) return;
    history[entry === "push" ? "pushState" : "replaceState"](null, "", `?${queryString}`);
    setView(next);
  };
  return [view, update];
}
