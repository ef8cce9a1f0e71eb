import type { RefObject } from "preact";
import { IconButton } from "../controls/choices";

const GROUPS: Record<string, [keys: string, meaning: string][]> = {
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

export function KeyHelp({ dialog }: { dialog: RefObject<HTMLDialogElement | null> }) {
  const close = () => dialog.current!.close();
  return (
    <dialog ref={dialog} class="key-help" aria-label="Keys" onClick={close}>
      <header>
        <h2>Keys</h2>
        <IconButton icon="close" label="Close" onClick={close} />
      </header>
      {Object.entries(GROUPS).map(([title, rows]) => (
        <section key={title}>
          <h3>{title}</h3>
          {rows.map(([keys, meaning]) => (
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
