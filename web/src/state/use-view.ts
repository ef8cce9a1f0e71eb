import { createContext } from "preact";
import { useContext, useState } from "preact/hooks";
import { useWindowEvent } from "../browser/hooks";
import { addressOf, changeView, readView, type AddressPart, type HistoryEntry } from "./address";
import type { View } from "./view";

export type UpdateView = (change: Partial<View>, entry?: HistoryEntry) => void;

export interface ViewState {
  view: View;
  update: UpdateView;
  /** The whole URL of the view with a change. */
  linkTo: (change: Partial<View>) => string;
}

/** The view lives in the URL alone, so links, reloading and Back need no other care. */
export function useViewInAddress(part: AddressPart): ViewState {
  const [view, setView] = useState(() => readView(part));
  useWindowEvent("popstate", () => setView(readView(part)));

  const update: UpdateView = (change, entry = "push") => {
    const next = changeView(part, change, entry);
    if (next) setView(next);
  };
  return { view, update, linkTo: (change) => addressOf(part, { ...view, ...change }) };
}

export const ViewContext = createContext<ViewState | null>(null);

export function useView(): ViewState {
  return useContext(ViewContext)!;
}
