import { Fragment } from "preact";
import { useEffect, useState } from "preact/hooks";
import { chooseFiles, useFileDrop } from "../browser/files";
import { DarkContext, useThemeChoice } from "../browser/theme";
import { Compare } from "../compare/compare";
import { FixedComparison } from "../compare/results";
import { exportedSource, NO_FILES, type ExportedComparison } from "../compare/source";
import { IconButton } from "../controls/choices";
import type { DataSource } from "../data/source";
import { useAction } from "../data/use-load";
import { Explore } from "../explore/explore";
import { openFiles } from "../file/file-server";
import { FileSource } from "../file/file-source";
import { FindingsPage } from "../findings/findings-page";
import { SearchPage } from "../findings/search";
import { Overview } from "../overview/overview";
import { UploadsPage } from "../overview/problems";
import { TargetsPage } from "../overview/targets";
import { FindRequest } from "../request/find-request";
import { useViewInAddress, ViewContext } from "../state/use-view";
import { DEFAULT_VIEW, isSeeking, type View } from "../state/view";
import "./app.css";
import { EmptyState } from "./empty-state";
import { Header } from "./header";
import { LazyBenchmarks } from "./lazy-benchmarks";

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
  const [dropped, setDropped] = useState<{ source: DataSource; number: number } | null>(null);
  const opening = useAction();

  const [compared, setCompared] = useState(NO_FILES);
  const isComparing = source.store !== null && state.view.page === "compare";

  // Of two files the older is the base. One is the target, and what was the target's file then the base.
  const compare = (files: File[]) => {
    const [first, ...rest] = oldestFirst(files);
    const base = compared.base.length > 0 ? compared.base : compared.target;
    setCompared(rest.length === 1 ? { base: [first], target: rest } : { base, target: files });
  };
  const explore = (files: File[]) =>
    opening.run(async () => {
      const { profile, server } = await openFiles(oldestFirst(files));
      setDropped((before) => ({ source: new FileSource(profile, server), number: (before?.number ?? 0) + 1 }));
      state.update({ ...DEFAULT_VIEW, page: "file" });
    });
  const open = isComparing ? compare : explore;
  const isDragging = useFileDrop(hasServer ? open : null);
  const onOpen = hasServer ? () => chooseFiles(open) : null;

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
        {opening.busy && (
          <div class="notice" role="status">
            Reading the file…
          </div>
        )}
        {opening.error !== null && (
          <div class="notice error" role="alert">
            <span>
              <strong>Could not open the file.</strong> {opening.error}
            </span>
            <IconButton icon="close" label="Dismiss" onClick={opening.dismiss} />
          </div>
        )}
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
          (dropped ? <Fragment key={dropped.number}>{shown(dropped.source)}</Fragment> : <NoFile onOpen={onOpen} />)}
        {isDragging && (
          <div class="drop-zone">
            {isComparing
              ? "Drop two profiles to compare them, or one as the target."
              : "Drop a profile in any format. Several files are added up."}
          </div>
        )}
      </DarkContext.Provider>
    </ViewContext.Provider>
  );
}

function oldestFirst(files: File[]): File[] {
  return [...files].sort((a, b) => a.lastModified - b.lastModified || a.name.localeCompare(b.name));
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

function NoFile({ onOpen }: { onOpen: (() => void) | null }) {
  return (
    <main>
      <EmptyState title="Drop the file here again">
        <p>A file that is opened here is never stored, so a link or a reload cannot bring it back.</p>
        <div class="remedies">
          {onOpen && (
            <button class="control" onClick={onOpen}>
              Choose a file
            </button>
          )}
        </div>
      </EmptyState>
    </main>
  );
}
