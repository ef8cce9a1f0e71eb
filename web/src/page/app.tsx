import { useEffect, useState } from "preact/hooks";
import { chooseFiles, useFileDrop } from "../browser/files";
import { DarkContext, useThemeChoice } from "../browser/theme";
import { IconButton } from "../controls/choices";
import type { DataSource } from "../data/source";
import { useAction } from "../data/use-load";
import { Explore } from "../explore/explore";
import { openFiles } from "../file/file-server";
import { FileSource } from "../file/file-source";
import { Overview } from "../overview/overview";
import { TargetsPage } from "../overview/targets";
import { useViewInAddress, ViewContext } from "../state/use-view";
import { DEFAULT_VIEW } from "../state/view";
import "./app.css";
import { EmptyState } from "./empty-state";
import { Header } from "./header";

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

  const open = (files: File[]) =>
    opening.run(async () => {
      const { profile, server } = await openFiles(files);
      setDropped((before) => ({ source: new FileSource(profile, server), number: (before?.number ?? 0) + 1 }));
      state.update({ ...DEFAULT_VIEW, page: "file" });
    });
  const isDragging = useFileDrop(hasServer ? open : null);
  const onOpen = hasServer ? () => chooseFiles(open) : null;

  const { store } = source;
  const page = store || state.view.page === "file" ? state.view.page : "explore";
  useEffect(() => {
    if (page !== "explore" && page !== "file")
      document.title = `${page === "targets" ? "Targets" : "Overview"} · Ingle`;
  }, [page]);

  const fileTitle = (page === "file" || store ? dropped?.source : source)?.title;
  return (
    <ViewContext.Provider value={state}>
      <DarkContext.Provider value={isDark}>
        <Header store={store} page={page} fileTitle={fileTitle} onOpen={onOpen} onTheme={toggleTheme} />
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
        {page === "targets" && store && <TargetsPage store={store} />}
        {page === "explore" && <Explore source={source} />}
        {page === "file" &&
          (dropped ? <Explore key={dropped.number} source={dropped.source} /> : <NoFile onOpen={onOpen} />)}
        {isDragging && <div class="drop-zone">Drop a profile in any format. Several files are added up.</div>}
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
