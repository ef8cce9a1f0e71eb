import type { ComponentChildren } from "preact";
import { useView } from "../state/use-view";
import type { View } from "../state/view";

/** A value, and what it is called. */
export type Option<T extends string = string> = readonly [value: T, title: string];

interface Props<T extends string> {
  label: string;
  value: T;
  options: readonly Option<T>[];
  onChange: (value: T) => void;
}

/** `quiet` is for the heading of a panel. */
export function Picker({ label, value, options, onChange, quiet = false }: Props<string> & { quiet?: boolean }) {
  // A link may name something that has no data in the range. It is still what is chosen.
  const all = options.some(([option]) => option === value) ? options : [[value, value], ...options];
  return (
    <select
      class={`control dropdown${quiet ? " small" : ""}`}
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {all.map(([option, title]) => (
        <option key={option} value={option}>
          {title}
        </option>
      ))}
    </select>
  );
}

export function Segments<T extends string>({ label, value, options, onChange }: Props<T>) {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map(([option, title]) => (
        <button key={option} aria-pressed={option === value} onClick={() => onChange(option)}>
          {title}
        </button>
      ))}
    </div>
  );
}

interface LinkProps {
  to: Partial<View>;
  class?: string;
  title?: string;
  current?: boolean;
  children: ComponentChildren;
}

/** A real link to another view, so that it can be opened in a new tab. */
export function Link({ to, current, children, ...rest }: LinkProps) {
  const { update, linkTo } = useView();
  function onClick(event: MouseEvent) {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    update(to);
  }
  return (
    <a href={linkTo(to)} aria-current={current ? "page" : undefined} onClick={onClick} {...rest}>
      {children}
    </a>
  );
}

const ICONS = {
  close: "M4 4l8 8M12 4l-8 8",
  theme: "M8 2a6 6 0 100 12A6 6 0 008 2zM8 2v12M8 5l4.2-1.2M8 8.5l5.8-1.7M8 12l5.6-1.7",
  keys: "M1.5 4h13v8h-13zM4 6.5h1M7.5 6.5h1M11 6.5h1M5 9.5h6",
  zoomOut: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5l3.5 3.5M5 7h4",
  zoomIn: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.5 10.5l3.5 3.5M5 7h4M7 5v4",
  swap: "M3 5.5h10l-3-3M13 10.5H3l3 3",
  folder: "M1.5 3.5h4.5l1.5 2h7v7.5h-13z",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
};

export function Icon({ icon }: { icon: keyof typeof ICONS }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" width="16" height="16" aria-hidden="true">
      <path d={ICONS[icon]} />
    </svg>
  );
}

export function IconButton({ icon, label, onClick }: { icon: keyof typeof ICONS; label: string; onClick: () => void }) {
  return (
    <button class="icon-button" aria-label={label} title={label} onClick={onClick}>
      <Icon icon={icon} />
    </button>
  );
}
