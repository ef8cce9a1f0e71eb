import { useEffect, useRef, useState } from "preact/hooks";
import { poll, type PollOptions } from "./poll";

export interface Loaded<T> {
  /** The last good answer. It outlives a failure and a change of key. */
  value: T | null;
  /** Why the latest load failed, if it did. */
  error: string | null;
  /** True while the current key has had no answer. */
  loading: boolean;
  retry: () => void;
}

/** Keeps the result of `load` fresh. `key` must change whenever `load` would ask a different question. */
export function useLoad<T>(
  key: string,
  load: PollOptions<T>["load"],
  nextDelay: PollOptions<T>["nextDelay"] = () => null,
): Loaded<T> {
  const [attempt, setAttempt] = useState(0);
  const [state, setState] = useState({ question: "", value: null as T | null, error: null as string | null });
  const question = `${attempt}:${key}`;
  const latestLoad = useRef(load);
  latestLoad.current = load;

  useEffect(
    () =>
      poll({
        load: (signal) => pageVisible(signal).then(() => latestLoad.current(signal)),
        onValue: (value) => setState({ question, value, error: null }),
        onError: (error) => setState(({ value }) => ({ question, value, error })),
        nextDelay,
      }),
    [question],
  );

  const loading = state.question !== question;
  return { value: state.value, error: loading ? null : state.error, loading, retry: () => setAttempt(attempt + 1) };
}

/** A forgotten tab must not keep the server busy. */
function pageVisible(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (document.hidden) document.addEventListener("visibilitychange", () => resolve(), { once: true, signal });
    else resolve();
  });
}
