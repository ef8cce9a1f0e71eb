// LNT's profiles, in the runs that were submitted or in files. This folder is loaded only when it is needed.
import { useEffect } from "preact/hooks";
import { saveFile } from "../browser/files";
import { useKeys } from "../browser/keys";
import { askFile, askJson, LONG_WAIT } from "../data/http";
import { useLoad } from "../data/use-load";
import { useView } from "../state/use-view";
import type { Tests } from "./answers";
import "./benchmarks.css";
import { ALL_RUNS, ALL_TESTS } from "./places";
import { ProfileView } from "./profile";
import { RunChoice } from "./run-bar";
import { RunList } from "./run-list";
import { TestsView } from "./tests";

export { FilesView } from "./files";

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
  const download = async () =>
    saveFile(await askFile("lnt/file", { suite, run, test }), `${test.split("/").at(-1)}.lntprof`);
  const bar = <RunChoice tests={tests.value} />;
  return test ? (
    <ProfileView
      key={test}
      ask={(route, parameters, signal) =>
        askJson(route, { suite, run, base, test, ...parameters }, { signal, seconds: LONG_WAIT })
      }
      isComparing={base !== ""}
      bar={bar}
      download={base ? null : download}
    />
  ) : (
    <>
      <div class="query-bar run-bar">{bar}</div>
      <TestsView loaded={tests} />
    </>
  );
}
