import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { place } from "./place";
import "./tooltip.css";

/** A position in the window, in CSS pixels. */
export interface Pointer {
  clientX: number;
  clientY: number;
}

/** Floats beside the pointer, on whichever side keeps it in the window. */
export function Tooltip({ at, children }: { at: Pointer; children: ComponentChildren }) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const { style, offsetWidth, offsetHeight } = ref.current!;
    style.left = `${place(at.clientX, offsetWidth, innerWidth)}px`;
    style.top = `${place(at.clientY, offsetHeight, innerHeight)}px`;
  });
  return (
    <div ref={ref} class="tooltip" role="tooltip">
      {children}
    </div>
  );
}
