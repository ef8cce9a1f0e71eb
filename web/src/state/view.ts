import type { Selection } from "../data/source";

export const SORT_COLUMNS = ["name", "self", "total"] as const;
export type SortColumn = (typeof SORT_COLUMNS)[number];

/** All that the user has chosen. An empty service or type means the default. */
export interface View extends Selection {
  /** The path to the zoomed frame, as `zoomPath` writes it. */
  zoom: string;
  search: string;
  /** The name of the function that is marked in the table and the graph. */
  highlight: string;
  sort: SortColumn;
  /** Names ascend and values descend, unless this is set. */
  reverse: boolean;
}

export const DEFAULT_VIEW: View = {
  service: "",
  type: "",
  from: "now-15m",
  to: "now",
  filters: [],
  zoom: "",
  search: "",
  highlight: "",
  sort: "self",
  reverse: false,
};

const TEXT_KEYS = ["service", "type", "from", "to", "zoom", "search", "highlight"] as const;
const FILTER_PREFIX = "where.";

/** Never fails: what is missing or unknown gets its default. */
export function parseView(queryString: string): View {
  const parameters = new URLSearchParams(queryString);
  const view = { ...DEFAULT_VIEW };
  for (const key of TEXT_KEYS) view[key] = parameters.get(key) || DEFAULT_VIEW[key];
  view.filters = [...parameters]
    .filter(([key]) => key.startsWith(FILTER_PREFIX))
    .map(([key, value]) => ({ name: key.slice(FILTER_PREFIX.length), value }));
  view.sort = SORT_COLUMNS.find((column) => column === parameters.get("sort")) ?? DEFAULT_VIEW.sort;
  view.reverse = parameters.get("reverse") === "1";
  return view;
}

/** The query string of a view, without its `?`. Defaults are left out. */
export function formatView(view: View): string {
  const parameters = new URLSearchParams();
  for (const key of [...TEXT_KEYS, "sort"] as const) {
    if (view[key] !== DEFAULT_VIEW[key]) parameters.set(key, view[key]);
  }
  if (view.reverse) parameters.set("reverse", "1");
  for (const { name, value } of view.filters) parameters.append(FILTER_PREFIX + name, value);
  return parameters.toString();
}

/** The part of a view that decides which data is loaded. */
export function selectionOf({ service, type, from, to, filters }: View): Selection {
  return { service, type, from, to, filters };
}
