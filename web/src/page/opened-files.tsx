// The files that the user drops on the page, or chooses.
import { useState } from "preact/hooks";
import { chooseFiles, useFileDrop } from "../browser/files";
import { NO_FILES } from "../compare/source";
import { IconButton } from "../controls/choices";
import type { DataSource } from "../data/source";
import { useAction, type Action } from "../data/use-load";
import { openFiles } from "../file/file-server";
import { FileSource } from "../file/file-source";
import { DEFAULT_VIEW, type View } from "../state/view";
import { EmptyState } from "./empty-state";

interface Options {
  hasServer: boolean;
  /** Files then become sides of the comparison, and are not explored. */
  isComparing: boolean;
  update: (change: Partial<View>) => void;
}

export function useOpenedFiles({ hasServer, isComparing, update }: Options) {
  const [dropped, setDropped] = useState<{ source: DataSource; number: number } | null>(null);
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
      setDropped((before) => ({ source: new FileSource(profile, server), number: (before?.number ?? 0) + 1 }));
      update({ ...DEFAULT_VIEW, page: "file" });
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
