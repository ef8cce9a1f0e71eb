export interface PollOptions<T> {
  load: (signal: AbortSignal) => Promise<T>;
  onValue: (value: T) => void;
  onError: (message: string) => void;
  /** Milliseconds from this answer to the next load, or null for no more. `value` is null after a failure. */
  nextDelay: (value: T | null) => number | null;
}

/**
 * Loads now and then again as `nextDelay` says, one load at a time. Returns a function that stops it.
 * Nothing is delivered after that, so an answer to an old question cannot replace a newer one.
 */
export function poll<T>({ load, onValue, onError, nextDelay }: PollOptions<T>): () => void {
  const controller = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;

  function settle(value: T | null, deliver: () => void) {
    if (controller.signal.aborted) return;
    const delay = nextDelay(value);
    if (delay !== null) timer = setTimeout(run, delay);
    deliver();
  }

  function run() {
    load(controller.signal).then(
      (value) => settle(value, () => onValue(value)),
      (error: unknown) => settle(null, () => onError(error instanceof Error ? error.message : String(error))),
    );
  }

  run();
  return () => {
    controller.abort();
    clearTimeout(timer);
  };
}
