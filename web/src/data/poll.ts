export interface PollOptions<T> {
  load: (signal: AbortSignal) => Promise<T>;
  onValue: (value: T) => void;
  onError: (message: string) => void;
  /** Milliseconds from this answer to the next load, or null for no more. */
  nextDelay: (value: T) => number | null;
}

export interface Poll {
  /** Loads again now or, if a load is under way, after it. A slow load is thus never starved by newer ones. */
  refresh(): void;
  /** Nothing is delivered after this, so an answer to an old question cannot replace a newer one. */
  stop(): void;
}

// In milliseconds. Each failure in a row doubles the wait.
const FIRST_RETRY = 5000;
const SLOWEST_RETRY = 80_000;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Loads now and then again as `nextDelay` says, one load at a time. A failure is tried again. */
export function poll<T>({ load, onValue, onError, nextDelay }: PollOptions<T>): Poll {
  const controller = new AbortController();
  let timer: ReturnType<typeof setTimeout> | undefined;
  let state: "idle" | "loading" | "outdated" = "idle";
  let failures = 0;

  function settle(delay: number | null, deliver: () => void) {
    if (controller.signal.aborted) return;
    if (state === "outdated") delay = 0;
    state = "idle";
    if (delay !== null) timer = setTimeout(refresh, delay);
    deliver();
  }

  function succeed(value: T) {
    failures = 0;
    settle(nextDelay(value), () => onValue(value));
  }

  function fail(error: unknown) {
    settle(Math.min(FIRST_RETRY * 2 ** failures++, SLOWEST_RETRY), () => onError(messageOf(error)));
  }

  function refresh() {
    clearTimeout(timer);
    state = state === "idle" ? "loading" : "outdated";
    if (state === "loading") load(controller.signal).then(succeed, fail);
  }

  refresh();
  return {
    refresh,
    stop() {
      controller.abort();
      clearTimeout(timer);
    },
  };
}

/** Waits, unless the question changes first. It keeps each typed letter from becoming a request. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => setTimeout(() => signal.aborted || resolve(), milliseconds));
}
