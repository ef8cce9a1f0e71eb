import { useState } from "preact/hooks";
import { copyText, saveFile } from "../browser/files";
import { Link } from "../controls/choices";
import { Menu } from "../controls/popup";
import type { Pin } from "../data/answers";
import { originOf, serviceOf } from "../data/selector";
import type { ExportFormat, Scope, Store } from "../data/source";
import { useAction, type Action } from "../data/use-load";
import { isLive } from "../state/range";
import { useView } from "../state/use-view";
import { exploring } from "../state/view";
import { formatCount } from "../text/quantity";
import type { Question } from "./context";

const DOWNLOADS: [format: ExportFormat, title: string, ending: string][] = [
  ["pprof", "pprof", ".pb.gz"],
  ["svg", "SVG flame graph", ".svg"],
  ["html", "HTML with this viewer", ".html"],
  ["speedscope", "speedscope", ".speedscope.json"],
  ["folded", "Folded stacks", ".folded"],
];

export function ShareMenu({ question }: { question: Question }) {
  const { source, selection, scope, asked } = question;
  const { view, linkTo } = useView();
  const action = useAction();
  const [copied, setCopied] = useState("");
  const link = linkTo(isLive(asked) && source.store ? { from: scope.from, to: scope.to, paused: false } : {});
  const name = [serviceOf(view.query) || source.title || "profile", selection.type]
    .join("-")
    .replace(/[^\p{L}\d._-]+/gu, "-");

  const download = (format: ExportFormat, ending: string) =>
    action.run(async () => saveFile(await source.download!(selection, format), name + ending));
  const copy = () => action.run(() => copyText(link).then(() => setCopied(linkTo({}))));
  return (
    <Menu label="Share" button="Share">
      {() => (
        <>
          <button class="item" onClick={copy}>
            {copied === linkTo({}) ? "Copied" : "Copy a link"}
            {source.store && <span class="muted">to these exact times</span>}
          </button>
          {source.download && <hr />}
          {source.download &&
            DOWNLOADS.map(([format, title, ending]) => (
              <button key={format} class="item" disabled={action.busy} onClick={() => download(format, ending)}>
                {title} <span class="muted">{ending}</span>
              </button>
            ))}
          <Outcome action={action} />
          {source.store && !originOf(scope.query) && <PinForm store={source.store} scope={scope} />}
        </>
      )}
    </Menu>
  );
}

export function Outcome({ action }: { action: Action }) {
  if (action.error === null) return action.busy ? <p class="muted">Working…</p> : null;
  return (
    <p class="problem" role="alert">
      {action.error}
    </p>
  );
}

function PinForm({ store, scope }: { store: Store; scope: Scope }) {
  const { view } = useView();
  const action = useAction();
  const [name, setName] = useState("");
  const [pin, setPin] = useState<Pin | null>(null);
  function onSubmit(event: Event) {
    event.preventDefault();
    action.run(async () => setPin(await store.createPin(name.trim(), scope)));
  }
  return (
    <>
      <hr />
      <form onSubmit={onSubmit}>
        <p class="muted">A pin keeps these profiles for good.</p>
        <label>
          <input
            class="control grow"
            aria-label="Name of the pin"
            placeholder="before-fix"
            required
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
          <button class="control" disabled={action.busy}>
            Pin
          </button>
        </label>
        <Outcome action={action} />
        {pin && (
          <p role="status">
            Pinned {formatCount(pin.profiles, "profile")} as{" "}
            <Link class="link" to={exploring(`pin:${pin.name}`, view)}>
              pin:{pin.name}
            </Link>
          </p>
        )}
      </form>
    </>
  );
}
