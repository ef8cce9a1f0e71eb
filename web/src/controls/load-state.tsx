import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Loaded } from "../data/use-load";

// In milliseconds.
const SLOW = 3000;

/** Says that a load is under way, slow or has failed. Whatever loaded last stays on the page meanwhile. */
export function LoadNotice({ loaded }: { loaded: Loaded<unknown> }) {
  const { value, error, loading, refresh } = loaded;
  const [isSlow, setSlow] = useState(false);
  useEffect(() => {
    setSlow(false);
    const timer = loading ? setTimeout(() => setSlow(true), SLOW) : undefined;
    return () => clearTimeout(timer);
  }, [loading]);

  if (error !== null) {
    return (
      <div class="notice error" role="alert">
        <span>
          <strong>{value ? "Could not update; this is the last view that loaded." : "Could not load."}</strong> {error}
        </span>
        <button class="control small" onClick={refresh}>
          Try again
        </button>
      </div>
    );
  }
  return loading ? (
    <>
      <div class="progress" role="progressbar" aria-label="Loading" />
      {isSlow && (
        <div class="notice" role="status">
          The server is still working on this.{value && " Meanwhile this is the last view that loaded."}
        </div>
      )}
    </>
  ) : null;
}

interface Props<T> {
  loaded: Loaded<T>;
  children: (value: NonNullable<T>) => ComponentChildren;
}

/** The body of a panel, in each state of its load. */
export function LoadedPart<T>({ loaded, children }: Props<T>) {
  return (
    <>
      <LoadNotice loaded={loaded} />
      <div class="loaded-part" aria-busy={loaded.loading && loaded.value !== null}>
        {loaded.value ? children(loaded.value) : loaded.loading && <div class="skeleton" />}
      </div>
    </>
  );
}
