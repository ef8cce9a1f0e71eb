import { useState } from "preact/hooks";
import { useWindowEvent } from "../browser/hooks";
import { changeView, readView, type AddressPart, type HistoryEntry } from "./address";
import type { View } from "./view";

export type UpdateView = (change: Partial<View>, entry?: HistoryEntry) => void;

/** The view lives in the URL alone, so links, reloading and Back need no other care. */
export function useView(part: AddressPart): [View, UpdateView] {
  const [view, setView] = useState(() => readView(part));
  useWindowEvent("popstate", () => setView(readView(part)));

  const update: UpdateView = (change, entry = "push") => {
    const next = changeView(part, change, entry);
    if (next) setView(next);
  };
  return [view, update];
}
