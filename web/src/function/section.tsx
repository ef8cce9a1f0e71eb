import type { ComponentChildren } from "preact";
import { Link } from "../controls/choices";
import type { View } from "../state/view";

export function Section({
  title,
  controls,
  children,
}: {
  title: string;
  controls?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="section" aria-label={title}>
      <header>
        <h3 class="grow">{title}</h3>
        {controls}
      </header>
      {children}
    </section>
  );
}

interface BarRowProps {
  name: string;
  hint: string;
  to: Partial<View>;
  /** From 0 to 1. */
  length: number;
  figures: [string, string];
  badge?: string;
  note?: string;
}

/** A row of a ranked list, which leads on to what it names. */
export function BarRow({ name, hint, to, length, figures, badge, note }: BarRowProps) {
  return (
    <Link class={badge ? "bar-row unusual" : "bar-row"} title={hint} to={to}>
      <span class="bar-name">
        <span class="clip">{name}</span>
        {badge && <span class="badge">{badge}</span>}
        {note && <span class="muted clip">{note}</span>}
      </span>
      <span class="bar">
        <i style={{ width: `${100 * Math.min(1, Math.abs(length) || 0)}%` }} />
      </span>
      <span class="number">{figures[0]}</span>
      <span class="number muted">{figures[1]}</span>
    </Link>
  );
}
