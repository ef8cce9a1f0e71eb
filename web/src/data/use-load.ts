import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf, poll, type Poll, type PollOptions } from "./poll";

export interface Loaded<T> {
  /** The last good answer. It outlives a failure and a change of key. */
  value: T | null;
  /** Why the latest load failed, if it did. */
  error: string | null;
  /** True while the current key has had no answer. */
  loading: boolean;
  /** Asks the same question again, quietly. */
  refresh: () => void;
}

interface Options<T> {
  /** A new value causes a refresh. */
  tick?: unknown;
  nextDelay?: PollOptions<T>["nextDelay"];
}

/** Keeps the result of `load` fresh. `question` must change, as JSON, whenever `load` would ask for something else. */
export function useLoad<T>(question: unknown, load: PollOptions<T>["load"], options: Options<T> = {}): Loaded<T> {
  const key = JSON.stringify(question);
  const [state, setState] = useState({ key: "", value: null as T | null, error: null as string | null });
  const latest = useRef({ load, ...options });
  latest.current = { load, ...options };
  const running = useRef<{ poll: Poll; tick: unknown } | null>(null);

  useLayoutEffect(() => {
    const started = poll({
      load: (signal) => pageVisible(signal).then(() => latest.current.load(signal)),
      onValue: (value) => setState({ key, value, error: null }),
      onError: (error) => setState(({ value }) => ({ key, value, error })),
      nextDelay: (value) => latest.current.nextDelay?.(value) ?? null,
    });
    running.current = { poll: started, tick: options.tick };
    return () => started.stop();
  }, [key]);

  const refresh = () => running.current?.poll.refresh();
  useEffect(() => {
    if (running.current!.tick === latest.current.tick) return;
    running.current!.tick = latest.current.tick;
    refresh();
  }, [options.tick]);

  const loading = state.key !== key;
  return { value: state.value, error: loading ? null : state.error, loading, refresh };
}

/** A forgotten tab must not keep the server busy. */
function pageVisible(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (document.hidden) document.addEventListener("visibilitychange", () => resolve(), { once: true, signal });
    else resolve();
  });
}

export interface Action {
  busy: boolean;
  error: string | null;
  run: (work: () => Promise<unknown>) => void;
  dismiss: () => void;
}

/** Follows something that the user has asked to be done, such as a download. */
export function useAction(): Action {
  const [state, setState] = useState({ busy: false, error: null as string | null });
  const dismiss = () => setState({ busy: false, error: null });
  function run(work: () => Promise<unknown>) {
    setState({ busy: true, error: null });
    work().then(dismiss, (error: unknown) => setState({ busy: false, error: messageOf(error) }));
  }
  return { ...state, run, dismiss };
}
