import type { Action } from "../data/use-load";

export function Warnings({ warnings = [] }: { warnings: string[] | undefined }) {
  return (
    <>
      {warnings.map((warning) => (
        <div key={warning} class="notice" role="status">
          {warning}
        </div>
      ))}
    </>
  );
}

/** Why an action failed, for a page or a panel. */
export function ActionError({ action }: { action: Action }) {
  if (action.error === null) return null;
  return (
    <div class="notice error" role="alert">
      {action.error}
    </div>
  );
}

/** That an action is under way or why it failed, for a menu. */
export function Outcome({ action }: { action: Action }) {
  if (action.error === null) return action.busy ? <p class="muted">Working…</p> : null;
  return (
    <p class="problem" role="alert">
      {action.error}
    </p>
  );
}
