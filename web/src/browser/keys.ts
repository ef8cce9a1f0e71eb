import { useWindowEvent } from "./hooks";

/** By `KeyboardEvent.key`. */
export type Keys = Record<string, (() => void) | undefined>;

const MOVES_OR_PRESSES = /^(Enter| |Arrow\w+)$/;

/** A button keeps the focus after a click, but has no use for arrows, unless they scroll the list that it is in. */
function isSpareArrow({ target, key }: KeyboardEvent): boolean {
  return (
    key.startsWith("Arrow") &&
    target instanceof HTMLElement &&
    target.matches("a, button") &&
    !target.closest(".scrolls, .top-table")
  );
}

function belongsToTarget(event: KeyboardEvent): boolean {
  const { target, key } = event;
  if (!(target instanceof Element)) return false;
  if (target.closest("input, select, textarea, dialog, .popup")) return true;
  if (isSpareArrow(event)) return false;
  return MOVES_OR_PRESSES.test(key) && target !== document.body && !target.closest("[data-keys]");
}

/**
 * Keys that work anywhere on the page, unless the user is typing or in a menu. Enter and the arrows are left to
 * whatever has the focus and a use for them, unless that is inside an element with `data-keys`.
 */
export function useKeys(keys: Keys, isActive: () => boolean = () => true): void {
  useWindowEvent("keydown", (event) => {
    const action = keys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (belongsToTarget(event) || !isActive()) return;
    event.preventDefault();
    // Otherwise the Enter that follows would press the button again.
    if (isSpareArrow(event)) (event.target as HTMLElement).blur();
    action();
  });
}
