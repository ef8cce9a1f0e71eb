import { useState } from "preact/hooks";
import { useWindowEvent } from "./hooks";

export function saveFile(content: Blob, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function chooseFiles(onFiles: (files: File[]) => void): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.addEventListener("change", () => input.files?.length && onFiles([...input.files]));
  input.click();
}

/** Takes files that are dropped anywhere on the page. Returns whether some are being held over it. */
export function useFileDrop(onFiles: ((files: File[]) => void) | null): boolean {
  const [isOver, setOver] = useState(false);
  const takes = (event: DragEvent) => onFiles !== null && (event.dataTransfer?.types.includes("Files") ?? false);
  useWindowEvent("dragover", (event) => {
    if (!takes(event)) return;
    event.preventDefault();
    setOver(true);
  });
  useWindowEvent("dragleave", (event) => {
    if (!event.relatedTarget) setOver(false);
  });
  useWindowEvent("drop", (event) => {
    if (!takes(event)) return;
    event.preventDefault();
    setOver(false);
    if (event.dataTransfer?.files.length) onFiles?.([...event.dataTransfer.files]);
  });
  return isOver;
}

/** The clipboard's own interface is there only over HTTPS and on localhost. */
export async function copyText(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  const area = Object.assign(document.createElement("textarea"), { value: text, className: "unseen" });
  document.body.append(area);
  area.select();
  const copied = document.execCommand("copy");
  area.remove();
  if (!copied) throw new Error(`The browser refused to copy this: ${text}`);
}
