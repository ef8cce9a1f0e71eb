import type { ComponentChildren } from "preact";
import { formatRelative } from "../text/change";

/** Such as "−12%", in the colour of its direction. */
export function Relative({ base, target }: { base: number; target: number }) {
  const text = formatRelative(base, target);
  return <span class={`relative ${text === "0%" ? "unsure" : target > base ? "up" : "down"}`}>{text}</span>;
}

/** A figure on a bar, whose `length` is from 0 to 1. */
export function Bar({ length, hint, children }: { length: number; hint?: string; children: ComponentChildren }) {
  return (
    <div class="bar-cell" title={hint} style={{ "--bar": `${100 * Math.min(1, Math.abs(length) || 0)}%` }}>
      {children}
    </div>
  );
}

export function largest(numbers: number[]): number {
  return numbers.reduce((most, number) => Math.max(most, Math.abs(number)), 0);
}
