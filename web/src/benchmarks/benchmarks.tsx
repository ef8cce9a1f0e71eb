// The runs that were submitted through LNT's API. This folder is loaded only when its page is opened.
import { useEffect } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { askJson } from "../data/http";
import { useLoad } from "../data/use-load";
import { useView } from "../state/use-view";
import type { Tests } from "./answers";
import "./benchmarks.css";
import { ALL_RUNS, ALL_TESTS } from "./places";
import { ProfileView } from "./profile";
import { RunBar } from "./run-bar";
import { RunList } from "./run-list";
import { TestsView } from "./tests";

export function Benchmarks() {
  const { suite, run, base, test } = useView().view;
  useEffect(() => void (document.title = `${(run && test) || "Benchmarks"} · Ingle`), [run, test]);
  // The keys keep the figures of one run or test from ever standing under the name of another.
  return run ? <Runs key={JSON.stringify([suite, run, base])} /> : <RunList />;
}

function Runs() {
  const { view, update } = useView();
  const { suite, run, base, test } = view;
  const tests = useLoad(null, (signal) => askJson<Tests>("lnt/tests", { suite, run, base }, { signal }));
  useKeys({ Escape: () => update(test ? ALL_TESTS : ALL_RUNS) });
  return test ? (
    <ProfileView key={test} tests={tests.value} />
  ) : (
    <>
      <RunBar tests={tests.value} />
      <TestsView loaded={tests} />
    </>
  );
}
