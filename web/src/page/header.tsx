import { useRef } from "preact/hooks";
import logo from "../../static/favicon.svg";
import { Account } from "../access/account";
import { TenantMenu } from "../access/tenant-menu";
import { useKeys } from "../browser/keys";
import { Icon, IconButton, Link, Segments } from "../controls/choices";
import type { Store } from "../data/source";
import { useView } from "../state/use-view";
import { DEFAULT_VIEW, exploring, isSeeking, type View } from "../state/view";
import { KeyHelp } from "./key-help";
import { RangePicker } from "./range-picker";

interface Props {
  store: Store | null;
  page: View["page"];
  /** Undefined if no file is open. */
  fileTitle: string | undefined;
  /** The page is on LNT's files, which have two views. */
  hasInstructions?: boolean;
  onOpen: (() => void) | null;
  onTheme: () => void;
}

export function Header({ store, page, fileTitle, hasInstructions = false, onOpen, onTheme }: Props) {
  const { view, update } = useView();
  const help = useRef<HTMLDialogElement>(null);
  const showHelp = () => help.current!.showModal();
  useKeys({ "?": showHelp });
  return (
    <header class="header">
      <span class="brand">
        <img src={logo} alt="" width="22" height="22" />
        Ingle
      </span>
      {store ? <Pages page={page} fileTitle={fileTitle} /> : <h1 class="clip">{fileTitle}</h1>}
      <span class="grow" />
      {store && ["overview", "explore", "compare", "changes", "leaks"].includes(page) && !isSeeking(view) && (
        <RangePicker />
      )}
      {hasInstructions && (
        <Segments
          label="View of the files"
          value={view.sum ? "sum" : "code"}
          options={[
            ["code", "Code"],
            ["sum", "Sum"],
          ]}
          onChange={(chosen) => update({ ...DEFAULT_VIEW, page: view.page, sum: chosen === "sum" })}
        />
      )}
      <div class="header-tools">
        {onOpen && (
          <button class="control open-file" title="Open a file, or drop it anywhere on the page" onClick={onOpen}>
            <Icon icon="folder" />
            <span>Open a file</span>
          </button>
        )}
        <TenantMenu />
        <Account />
        <IconButton icon="theme" label="Light or dark" onClick={onTheme} />
        <IconButton icon="keys" label="Keys" onClick={showHelp} />
      </div>
      <KeyHelp dialog={help} page={hasInstructions && !view.sum ? "benchmarks" : page} />
    </header>
  );
}

/** Explore, the benchmarks and the file each come back as they were left. A comparison starts from what is being explored. */
function Pages({ page, fileTitle }: Pick<Props, "page" | "fileTitle">) {
  const { view } = useView();
  const left = useRef<Partial<Record<View["page"], View>>>({}).current;
  if (!isSeeking(view)) left[page] = view;
  const fresh = exploring("", view);
  const explore = left.explore?.from ? { ...left.explore, from: fresh.from, to: fresh.to } : (left.explore ?? fresh);
  const { query, type, from, to } = view;
  const comparing: View = page === "explore" ? { ...fresh, query, type, from, to } : (left.compare ?? fresh);
  const kept = page === "benchmarks" ? fresh : (left.benchmarks ?? fresh);
  const benchmarks: View = { ...kept, page: "benchmarks", from: fresh.from, to: fresh.to };
  const current = page === "changes" || page === "leaks" ? "findings" : page;
  const link = (to: View, title: string) => (
    <Link to={to} current={to.page === current}>
      <span class="clip">{title}</span>
    </Link>
  );
  return (
    <nav aria-label="Pages">
      {link({ ...fresh, page: "overview" }, "Overview")}
      {link(page === "file" ? (left.explore ?? fresh) : explore, "Explore")}
      {link({ ...comparing, page: "compare" }, "Compare")}
      {link({ ...fresh, page: "findings" }, "Findings")}
      {link(benchmarks, "Benchmarks")}
      {link({ ...fresh, page: "targets" }, "Targets")}
      {link({ ...fresh, page: "uploads" }, "Uploads")}
      {fileTitle !== undefined && link(left.file ?? { ...DEFAULT_VIEW, page: "file" }, fileTitle || "File")}
    </nav>
  );
}
