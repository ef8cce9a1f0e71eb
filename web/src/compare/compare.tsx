import { useEffect, useRef } from "preact/hooks";
import { LoadNotice } from "../controls/load-state";
import type { Match } from "../data/answers";
import { originOf, SERVICE_LABEL, serviceOf, withLabel } from "../data/selector";
import type { DataSource, Store } from "../data/source";
import { useLoad } from "../data/use-load";
import type { Question } from "../explore/context";
import { useQuestion } from "../explore/use-question";
import { EmptyState } from "../page/empty-state";
import { useView } from "../state/use-view";
import { VERSION_LABEL } from "../timeline/deploys";
import { CompareBar } from "./compare-bar";
import { againstNow, firstSides, hasBase, leadingQuery, versionsOf } from "./first-sides";
import { Results, useReport } from "./results";
import { serverSource, type SideFiles } from "./source";

// A comparison costs more than a flame graph, and takes longer to read.
const REFRESH_FACTOR = 3;

interface Props {
  source: DataSource;
  store: Store;
  files: SideFiles;
  onFiles: (files: SideFiles) => void;
}

/** The page on which two selections or files are chosen and compared. */
export function Compare({ source, store, files, onFiles }: Props) {
  const { view } = useView();
  const asked = { query: leadingQuery(view), from: view.from, to: view.to };
  const { loaded, question } = useQuestion(source, { query: asked.query, refreshFactor: REFRESH_FACTOR });
  const current = loaded.loading ? null : question;

  const hasSides = (files.base.length > 0 || hasBase(view)) && (files.target.length > 0 || view.query !== "");
  useFirstSides(!hasSides && view.query && files.target.length === 0 ? current : null, store);
  const title = [serviceOf(asked.query), "Compare", "Ingle"].filter(Boolean).join(" · ");
  useEffect(() => void (document.title = title), [title]);

  // A file has its own first type.
  const type = files.target.length > 0 || files.base.length > 0 ? view.type : question?.selection.type;
  const selection = question && { ...question.selection, ...(!current && asked), query: view.query, type: type ?? "" };
  const lastMatches = useRef<Match[]>([]);
  const root = useBothNames(lastMatches.current);
  const compared = hasSides && selection ? serverSource({ ...view, root }, selection, files) : null;
  const report = useReport(compared);
  lastMatches.current = report.value?.matches ?? [];
  return (
    <>
      <CompareBar {...{ source, store, question, files, onFiles, compared }} report={report.value} />
      <LoadNotice loaded={loaded} />
      {compared ? (
        <Results source={compared} report={report} />
      ) : (
        <main>
          {current && (current.types.length === 0 || files.target.length > 0) && (
            <EmptyState title="Choose two sides">
              <p>Each is a version, a node, a time, a pin or a file. Drop two files here to compare them.</p>
            </EmptyState>
          )}
        </main>
      )}
    </>
  );
}

/** The sides are cut at the root before they are matched, so one that was renamed needs its name in the base too. */
function useBothNames(matches: Match[]): string[] {
  const { view, update } = useView();
  const old = view.root.length === 1 && matches.find(({ base, target }) => base && target === view.root[0])?.base;
  const root = old && old !== view.root[0] ? [...view.root, old] : view.root;
  useEffect(() => {
    if (root !== view.root) update({ root }, "replace");
  }, [root]);
  return root;
}

/** With a question, it puts a likely comparison into the URL. */
function useFirstSides(question: Question | null, store: Store) {
  const { update } = useView();
  const sides = useLoad([question?.asked, question?.types.length], async (signal) => {
    if (!question || question.types.length === 0) return null;
    const { selection, asked } = question;
    if (originOf(asked.query)) {
      const { values } = await question.source.labelValues(question.scope, SERVICE_LABEL, "", signal);
      if (values.length > 0) return againstNow(asked.query, values[0].value);
    }
    const query = withLabel(asked.query, VERSION_LABEL, null);
    const timeline = await store.timeline({ ...selection, query }, {}, VERSION_LABEL, signal);
    return firstSides(asked.query, versionsOf(timeline), timeline.to - timeline.from);
  });
  useEffect(() => {
    if (question && sides.value && !sides.loading) update(sides.value, "replace");
  }, [sides.value]);
}
