import { Fragment } from "preact";
import { useEffect } from "preact/hooks";
import { DarkContext, useThemeChoice } from "../browser/theme";
import { Compare } from "../compare/compare";
import { FixedComparison } from "../compare/results";
import { exportedSource, type ExportedComparison } from "../compare/source";
import type { DataSource } from "../data/source";
import { Explore } from "../explore/explore";
import { FindingsPage } from "../findings/findings-page";
import { SearchPage } from "../findings/search";
import { Overview } from "../overview/overview";
import { UploadsPage } from "../overview/problems";
import { TargetsPage } from "../overview/targets";
import { FindRequest } from "../request/find-request";
import { useViewInAddress, ViewContext } from "../state/use-view";
import { isSeeking, type View } from "../state/view";
import "./app.css";
import { Header } from "./header";
import { LazyBenchmarks } from "./lazy-benchmarks";
import { DropZone, NoFile, OpeningNotice, useOpenedFiles } from "./opened-files";

// The other pages name themselves by what they show.
const TITLES: Partial<Record<View["page"], string>> = {
  overview: "Overview",
  findings: "Findings",
  changes: "Changes",
  leaks: "Leaks",
  targets: "Targets",
  uploads: "Uploads",
};

interface Props {
  source: DataSource;
  /** Only a server can read the files that are dropped on the page. */
  hasServer: boolean;
}

export function App({ source, hasServer }: Props) {
  const state = useViewInAddress(source.store ? "search" : "hash");
  const [isDark, toggleTheme] = useThemeChoice();
  const isComparing = source.store !== null && state.view.page === "compare";
  const { dropped, opening, compared, setCompared, isDragging, onOpen } = useOpenedFiles({
    hasServer,
    isComparing,
    update: state.update,
  });

  const { store } = source;
  const asked = state.view.page === "exported" ? "overview" : state.view.page;
  const seeks = store !== null && isSeeking(state.view);
  const page = !seeks && (store || asked === "file") ? asked : "explore";
  useEffect(() => {
    if (TITLES[page]) document.title = `${TITLES[page]} · Ingle`;
  }, [page]);

  const file = page === "file" || store ? dropped?.source : source;
  const hasInstructions = Boolean(file?.lntFiles) && (page === "file" || !store);
  const shown = (each: DataSource) =>
    hasInstructions && !state.view.sum ? <LazyBenchmarks source={each} /> : <Explore source={each} />;
  return (
    <ViewContext.Provider value={state}>
      <DarkContext.Provider value={isDark}>
        <Header
          store={store}
          page={page}
          fileTitle={file?.title}
          hasInstructions={hasInstructions}
          onOpen={onOpen}
          onTheme={toggleTheme}
        />
        <OpeningNotice opening={opening} />
        {page === "overview" && store && <Overview source={source} store={store} />}
        {page === "findings" && <FindingsPage />}
        {(page === "changes" || page === "leaks") && <SearchPage key={page} kind={page} source={source} />}
        {page === "benchmarks" && <LazyBenchmarks source={source} />}
        {page === "targets" && store && <TargetsPage store={store} />}
        {page === "uploads" && store && <UploadsPage store={store} />}
        {page === "compare" && store && (
          <Compare source={source} store={store} files={compared} onFiles={setCompared} />
        )}
        {page === "explore" && (seeks ? <FindRequest source={source} store={store} /> : shown(source))}
        {page === "file" &&
          (dropped ? <Fragment key={dropped.id}>{shown(dropped.source)}</Fragment> : <NoFile onOpen={onOpen} />)}
        {isDragging && <DropZone isComparing={isComparing} />}
      </DarkContext.Provider>
    </ViewContext.Provider>
  );
}

/** The page of `ingle diff -o diff.html`. */
export function ExportedApp({ comparison }: { comparison: ExportedComparison }) {
  const state = useViewInAddress("hash");
  const [isDark, toggleTheme] = useThemeChoice();
  const { title } = comparison.report;
  useEffect(() => void (document.title = `${title} · Ingle`), []);
  return (
    <ViewContext.Provider value={{ ...state, view: { ...state.view, page: "exported" } }}>
      <DarkContext.Provider value={isDark}>
        <Header store={null} page="exported" fileTitle={title} onOpen={null} onTheme={toggleTheme} />
        <FixedComparison source={exportedSource(comparison)} />
      </DarkContext.Provider>
    </ViewContext.Provider>
  );
}
