import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import "./tooltip.css";

/** A position in the window, in CSS pixels. */
export interface Pointer {
  clientX: number;
  clientY: number;
}

const OFFSET = 14;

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

function place(pointer: number, size: number, limit: number): number {
  return pointer + size + 2 * OFFSET <= limit ? pointer + OFFSET : Math.max(0, pointer - OFFSET - size);
}
