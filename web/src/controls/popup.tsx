import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useWindowEvent } from "../browser/hooks";

const MARGIN = 8;

/** Where an arrow key leads in a list that wraps around, or null for another key. `current` is -1 for no item. */
export function itemAfter({ key }: KeyboardEvent, current: number, count: number): number | null {
  if (count === 0) return null;
  return key === "ArrowDown" ? (current + 1) % count : key === "ArrowUp" ? (current > 0 ? current : count) - 1 : null;
}

interface PopupProps {
  label: string;
  /** Its top left corner in the window, if there is room. */
  at: { x: number; y: number };
  /** A press in here is left to that element. */
  opener?: Element | null;
  onClose: () => void;
  children: ComponentChildren;
}

/** Takes the focus, and gives it back. Escape or a press elsewhere closes it, and the arrows walk its items. */
export function Popup({ label, at, opener, onClose, children }: PopupProps) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = ref.current!;
    const keepInWindow = () => {
      element.style.left = `${Math.max(MARGIN, Math.min(at.x, innerWidth - element.offsetWidth - MARGIN))}px`;
      element.style.top = `${Math.max(MARGIN, Math.min(at.y, innerHeight - element.offsetHeight - MARGIN))}px`;
    };
    const observer = new ResizeObserver(keepInWindow);
    observer.observe(element);
    keepInWindow();
    const before = document.activeElement;
    (element.querySelector<HTMLElement>(":scope > input") ?? element).focus();
    return () => {
      observer.disconnect();
      if (before instanceof HTMLElement) before.focus({ preventScroll: true });
    };
  }, [at.x, at.y]);

  useWindowEvent("pointerdown", ({ target }) => {
    if (!ref.current!.contains(target as Node) && !opener?.contains(target as Node)) onClose();
  });

  // Wherever the focus is, this Escape is not for the page behind.
  useWindowEvent(
    "keydown",
    (event) => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      onClose();
    },
    true,
  );

  function onKeyDown(event: KeyboardEvent) {
    // Enter in a field may have closed the popup, and emptied the ref, on its way here.
    const items = [...(ref.current?.querySelectorAll<HTMLElement>(".item") ?? [])];
    const next = itemAfter(event, items.indexOf(document.activeElement as HTMLElement), items.length);
    if (next === null) return;
    event.preventDefault();
    items[next].focus();
  }

  return (
    <div ref={ref} class="popup" role="group" aria-label={label} tabIndex={-1} onKeyDown={onKeyDown}>
      {children}
    </div>
  );
}

interface MenuProps {
  /** Of the popup. */
  label: string;
  button: ComponentChildren;
  active?: boolean;
  children: (close: () => void) => ComponentChildren;
}

/** A button with a popup below it. */
export function Menu({ label, button, active = false, children }: MenuProps) {
  const ref = useRef<HTMLButtonElement>(null);
  const [at, setAt] = useState<PopupProps["at"] | null>(null);
  const close = () => setAt(null);
  function toggle() {
    const { left, bottom } = ref.current!.getBoundingClientRect();
    setAt(at ? null : { x: left, y: bottom + 4 });
  }
  return (
    <>
      <button
        ref={ref}
        class={`control dropdown${active ? " active" : ""}`}
        aria-expanded={at !== null}
        onClick={toggle}
      >
        {button}
      </button>
      {at && (
        <Popup label={label} at={at} opener={ref.current} onClose={close}>
          {children(close)}
        </Popup>
      )}
    </>
  );
}
