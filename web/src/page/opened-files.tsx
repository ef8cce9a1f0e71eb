// The files that the user drops on the page, or chooses.
import { useState } from "preact/hooks";
import { chooseFiles, useFileDrop } from "../browser/files";
import { NO_FILES } from "../compare/source";
import { IconButton } from "../controls/choices";
import type { DataSource } from "../data/source";
import { useAction, type Action } from "../data/use-load";
import { openFiles } from "../file/file-server";
import { FileSource } from "../file/file-source";
import { currentFile, pushFile } from "../state/address";
import type { UpdateView } from "../state/use-view";
import { DEFAULT_VIEW } from "../state/view";
import { EmptyState } from "./empty-state";

// How many Back can return to. Each takes as much memory as its profile.
const KEPT_FILES = 4;

interface DroppedFile {
  id: number;
  source: DataSource;
}

interface Options {
  hasServer: boolean;
  /** Files then become sides of the comparison, and are not explored. */
  isComparing: boolean;
  update: UpdateView;
}

export function useOpenedFiles({ hasServer, isComparing, update }: Options) {
  const [kept, setKept] = useState<DroppedFile[]>([]);
  const wanted = currentFile();
  const dropped = wanted === undefined ? kept.at(-1) : kept.find(({ id }) => id === wanted);
  const opening = useAction();
  const [compared, setCompared] = useState(NO_FILES);

  // Of two files the older is the base. One is the target, and what was the target's file then the base.
  const compare = (files: File[]) => {
    const [first, ...rest] = oldestFirst(files);
    const base = compared.base.length > 0 ? compared.base : compared.target;
    const sides = rest.length === 1 ? { base: [first], target: rest } : { base, target: files };
    setCompared(sides);
    if (sides.base.length > 0) update({ type: "" }); // The type of what they replace may be none of theirs.
  };
  const explore = (files: File[]) =>
    opening.run(async () => {
      const { profile, server } = await openFiles(oldestFirst(files));
      const file = { id: Math.random(), source: new FileSource(profile, server) };
      pushFile(file.id);
      setKept((before) => [...before, file].slice(-KEPT_FILES));
      update({ ...DEFAULT_VIEW, page: "file" }, "replace");
    });
  const open = isComparing ? compare : explore;
  const isDragging = useFileDrop(hasServer ? open : null);
  const onOpen = hasServer ? () => chooseFiles(open) : null;
  return { dropped, opening, compared, setCompared, isDragging, onOpen };
}

function oldestFirst(files: File[]): File[] {
  return [...files].sort((a, b) => a.lastModified - b.lastModified || a.name.localeCompare(b.name));
}

export function OpeningNotice({ opening }: { opening: Action }) {
  return (
    <>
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
    </>
  );
}

export function DropZone({ isComparing }: { isComparing: boolean }) {
  return (
    <div class="drop-zone">
      {isComparing
        ? "Drop two profiles to compare them, or one as the target."
        : "Drop a profile in any format. Several files are added up."}
    </div>
  );
}

export function NoFile({ onOpen }: { onOpen: (() => void) | null }) {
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
