import { Link } from "../controls/choices";
import { ActionError } from "../controls/notices";
import type { Pin } from "../data/answers";
import type { Store } from "../data/source";
import { useAction } from "../data/use-load";
import { useView } from "../state/use-view";
import { exploring } from "../state/view";
import { formatCount, formatValue } from "../text/quantity";
import { formatSpan } from "../text/time";

export function Pins({ pins, store, onChange }: { pins: Pin[]; store: Store; onChange: () => void }) {
  const { view } = useView();
  const action = useAction();
  function remove({ name }: Pin) {
    if (!confirm(`Delete the pin ${name}? Those of its profiles that have expired will be gone for good.`)) return;
    action.run(() => store.deletePin(name).then(onChange));
  }
  return (
    <section class="panel" aria-label="Pins">
      <header>
        <h2>Pins</h2>
        <span class="muted">These never expire</span>
      </header>
      <ActionError action={action} />
      {pins.map((pin) => (
        <div key={pin.name} class="entry">
          <Link class="link" to={exploring(`pin:${pin.name}`, view)}>
            <strong>{pin.name}</strong>
          </Link>
          <code class="grow muted clip">{pin.selector}</code>
          <span class="muted">
            {formatSpan(pin.from, pin.to)} · {formatCount(pin.profiles, "profile")} · {formatValue(pin.bytes, "bytes")}
          </span>
          <button class="control small" disabled={action.busy} onClick={() => remove(pin)}>
            Delete
          </button>
        </div>
      ))}
    </section>
  );
}
