import { useEffect } from "preact/hooks";
import { IconButton, Picker, type Option } from "../controls/choices";
import type { LntFiles } from "../data/source";
import { useView } from "../state/use-view";
import { OTHER_RUNS } from "./places";
import { ProfileView } from "./profile";

/** A menu cuts the end off a long path, which is the part that differs. */
function withoutCommonFolder(paths: string[]): string[] {
  let folder = paths[0].replace(/[^/]*$/, "");
  while (!paths.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return paths.map((path) => path.slice(folder.length));
}

/** LNT profiles that are files. `run` and `base` count them from 1, and two files start out compared. */
export function FilesView({ files, title }: { files: LntFiles; title: string }) {
  const { view, update } = useView();
  useEffect(() => void (document.title = `${title} · Ingle`), [title]);
  const options = withoutCommonFolder(files.names).map((name, index): Option => [`${index + 1}`, name]);
  const known = (asked: string) => options.find(([value]) => value === asked)?.[0];
  const opensCompared = options.length === 2 && view.run === "";
  const run = known(view.run) ?? (opensCompared ? "2" : "1");
  const base = known(view.base) ?? (opensCompared ? "1" : "");
  const choose = (change: { run?: string; base?: string }) => update({ ...OTHER_RUNS, run, base, ...change });
  const basePicker = (
    <Picker
      label="Base"
      value={base}
      options={[["", base ? "Do not compare" : "Compare with"], ...options]}
      onChange={(base) => choose({ base })}
    />
  );
  const runPicker = <Picker label="Target" value={run} options={options} onChange={(run) => choose({ run })} />;
  const swap = <IconButton icon="swap" label="Swap the sides" onClick={() => choose({ run: base, base: run })} />;
  const choices = base ? (
    <>
      <span class="muted">Base</span> {basePicker} {swap} <span class="muted">Target</span> {runPicker}
    </>
  ) : (
    <>
      {runPicker} {basePicker}
    </>
  );
  return (
    <ProfileView
      key={`${run} ${base}`}
      ask={files.askAbout({ run, base })}
      usualCounter={files.counter}
      isComparing={base !== ""}
      bar={options.length > 1 ? choices : <strong class="clip trail">{options[0][1]}</strong>}
      download={null}
    />
  );
}
