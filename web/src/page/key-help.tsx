import type { RefObject } from "preact";
import { IconButton } from "../controls/choices";
import type { View } from "../state/view";

type Row = [keys: string, meaning: string];

const GROUPS: Record<string, Row[]> = {
  Anywhere: [
    ["1 2 3 4", "Flame graph, sandwich, call graph, profiles"],
    ["/", "Search; Enter then goes to the first match"],
    ["n N", "Next and previous match"],
    ["v", "Invert"],
    ["r k", "Fold recursion; fold frameworks"],
    ["o", "Widest first, or by name"],
    ["Esc", "Close the panel; then reset the zoom"],
  ],
  "In a flame graph": [
    ["← ↑ → ↓", "Walk the frames"],
    ["Enter", "Zoom to the frame"],
    ["+ - 0", "Zoom in, out and back to the whole"],
    ["w a s d", "Pan"],
  ],
  "On a frame": [
    ["i", "History, breakdown and source"],
    ["c", "Callers and callees"],
    ["f", "Focus: only the stacks with it"],
    ["h", "Hide it from the stacks"],
    ["x", "Drop the stacks with it"],
  ],
};

const OF_BENCHMARKS: Record<string, Row[]> = {
  Anywhere: [
    ["/", "Search; Enter then opens the first match"],
    ["n N", "Next and previous function"],
    ["1 2", "Instructions, control flow"],
    ["s", "Share or count"],
    ["Esc", "Back to the tests; then to the runs"],
  ],
  "In a function": [
    ["h H", "Next and previous hot spot, hottest first"],
    ["l L", "Next and previous loop, hottest or most changed first"],
    ["f", "Find text or an address; Enter goes to the next"],
    ["↑ ↓", "Walk the instructions"],
    ["Enter", "Follow the branch or the call; Back returns"],
    ["+ - 0", "Zoom the graph in, out and to the whole"],
  ],
};

const WALKING: Row[] = [
  ["j k", "Next and previous finding"],
  ["Enter", "Open its evidence"],
];
const OF_FINDINGS = { "Among findings": [...WALKING, ["x", "Dismiss it, or bring it back"]] } satisfies Record<
  string,
  Row[]
>;
const OWN_KEYS: Partial<Record<View["page"], Record<string, Row[]>>> = {
  benchmarks: OF_BENCHMARKS,
  overview: OF_FINDINGS,
  findings: OF_FINDINGS,
  changes: { "Among changes": WALKING },
  leaks: { "Among leaks": WALKING },
};

// What takes the place of a row, if anything does.
const COMPARING: Record<string, Row[]> = {
  "1 2 3 4": [["1 2", "Difference, side by side"]],
  i: [["i", "Its source on both sides"]],
  c: [["c", "Start both sides at it"]],
};
const BY_PAGE: Partial<Record<View["page"], Record<string, Row[]>>> = {
  compare: COMPARING,
  exported: { ...COMPARING, "r k": [], c: [], f: [], h: [], x: [] },
};

export function KeyHelp({ dialog, page }: { dialog: RefObject<HTMLDialogElement | null>; page: View["page"] }) {
  const onThisPage = (row: Row) => BY_PAGE[page]?.[row[0]] ?? [row];
  const close = () => dialog.current!.close();
  return (
    <dialog ref={dialog} class="key-help" aria-label="Keys" onClick={close}>
      <header>
        <h2>Keys</h2>
        <IconButton icon="close" label="Close" onClick={close} />
      </header>
      {Object.entries(OWN_KEYS[page] ?? GROUPS).map(([title, rows]) => (
        <section key={title}>
          <h3>{title}</h3>
          {rows.flatMap(onThisPage).map(([keys, meaning]) => (
            <p key={keys}>
              <span>
                {keys.split(" ").map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </span>
              {meaning}
            </p>
          ))}
        </section>
      ))}
    </dialog>
  );
}
