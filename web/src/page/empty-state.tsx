import type { ComponentChildren } from "preact";
import logo from "../../static/favicon.svg";
import "./empty-state.css";

interface Props {
  title: string;
  waiting?: boolean;
  children: ComponentChildren;
}

/** Says why there is nothing to show, and what to do about it. */
export function EmptyState({ title, waiting = false, children }: Props) {
  return (
    <div class="empty-state">
      <img src={logo} alt="" width="44" height="44" class={waiting ? "waiting" : ""} />
      <h1>{title}</h1>
      {children}
    </div>
  );
}
