import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { copyText, saveFile } from "../browser/files";
import type { Scope } from "../data/source";
import { useAction } from "../data/use-load";
import { isLive } from "../state/range";
import { useView } from "../state/use-view";
import { Outcome } from "./notices";
import { Menu } from "./popup";

export type Download<Format> = [format: Format, title: string, ending: string];

interface Props<Format> {
  /** The range as it was asked for and as it was resolved, at which a link stays. Null for what has no times. */
  times: { asked: Scope; scope: Scope } | null;
  hasLink?: boolean;
  /** Whether a line stands above the downloads. */
  hasRule?: boolean;
  downloads: Download<Format>[];
  /** Without its ending. */
  fileName: string;
  contentOf: (format: Format) => Promise<Blob>;
  /** They go at the end. */
  children?: ComponentChildren;
}

/** The menu that copies a link to the view, and saves it as a file. */
export function Share<Format extends string>(props: Props<Format>) {
  const { times, hasLink = true, hasRule = false, downloads, fileName, contentOf, children } = props;
  const { linkTo } = useView();
  const action = useAction();
  const [copied, setCopied] = useState("");
  const link = linkTo(
    times && isLive(times.asked) ? { from: times.scope.from, to: times.scope.to, paused: false } : {},
  );
  const copy = () => action.run(() => copyText(link).then(() => setCopied(linkTo({}))));
  const save = (format: Format, ending: string) =>
    action.run(async () => saveFile(await contentOf(format), fileName + ending));
  return (
    <Menu label="Share" button="Share">
      {() => (
        <>
          {hasLink && (
            <button class="item" onClick={copy}>
              {copied === linkTo({}) ? "Copied" : "Copy a link"}{" "}
              {times && <span class="muted">to these exact times</span>}
            </button>
          )}
          {hasRule && downloads.length > 0 && <hr />}
          {downloads.map(([format, title, ending]) => (
            <button key={format} class="item" disabled={action.busy} onClick={() => save(format, ending)}>
              {title} <span class="muted">{ending}</span>
            </button>
          ))}
          <Outcome action={action} />
          {children}
        </>
      )}
    </Menu>
  );
}
