import { useState } from "preact/hooks";
import { Link } from "../controls/choices";
import { Outcome } from "../controls/notices";
import { Share, type Download } from "../controls/share";
import type { Pin } from "../data/answers";
import { originOf, serviceOf } from "../data/selector";
import type { ExportFormat, Scope, Store } from "../data/source";
import { useAction } from "../data/use-load";
import { useView } from "../state/use-view";
import { exploring } from "../state/view";
import { formatCount } from "../text/quantity";
import type { Question } from "./context";

const DOWNLOADS: Download<ExportFormat>[] = [
  ["pprof", "pprof", ".pb.gz"],
  ["svg", "SVG flame graph", ".svg"],
  ["html", "HTML with this viewer", ".html"],
  ["speedscope", "speedscope", ".speedscope.json"],
  ["folded", "Folded stacks", ".folded"],
];

export function ShareMenu({ question }: { question: Question }) {
  const { source, selection, scope } = question;
  const { view } = useView();
  const name = [serviceOf(view.query) || source.title || "profile", selection.type]
    .join("-")
    .replace(/[^\p{L}\d._-]+/gu, "-");
  return (
    <Share
      times={source.store && question}
      hasRule
      downloads={source.download ? DOWNLOADS : []}
      fileName={name}
      contentOf={(format) => source.download!(selection, format)}
    >
      {source.store && !originOf(scope.query) && <PinForm store={source.store} scope={scope} />}
    </Share>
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
