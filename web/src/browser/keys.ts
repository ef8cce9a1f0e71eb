import { useWindowEvent } from "./hooks";

/** By `KeyboardEvent.key`. */
export type Keys = Record<string, (() => void) | undefined>;

const MOVES_OR_PRESSES = /^(Enter| |Arrow\w+)$/;

function belongsToTarget({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest("input, select, textarea, dialog, .popup")) return true;
  return MOVES_OR_PRESSES.test(key) && target !== document.body && !target.closest("[data-keys]");
}

/**
 * Keys that work anywhere on the page, unless the user is typing or in a menu. Enter and the arrows are left to
 * whatever has the focus, unless that is inside an element with `data-keys`.
 */
export function useKeys(keys: Keys, isActive: () => boolean = () => true): void {
  useWindowEvent("keydown", (event) => {
    const action = keys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (belongsToTarget(event) || !isActive()) return;
    event.preventDefault();
    action();
  });
}
