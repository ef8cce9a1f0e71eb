import { useState } from "preact/hooks";
import type { Span } from "../data/answers";
import { formatInputTime } from "../text/time";

export function Calendar({ span, onChoose }: { span: Span; onChoose: (span: Span) => void }) {
  const [texts, setTexts] = useState({ from: formatInputTime(span.from), to: formatInputTime(span.to) });
  const chosen = { from: Date.parse(texts.from) / 1000, to: Date.parse(texts.to) / 1000 };
  const field = (end: "from" | "to", title: string) => (
    <label>
      {title}
      <input
        class="control"
        type="datetime-local"
        step="1"
        required
        value={texts[end]}
        onInput={({ currentTarget }) => setTexts({ ...texts, [end]: currentTarget.value })}
      />
    </label>
  );
  function onSubmit(event: Event) {
    event.preventDefault();
    onChoose(chosen);
  }
  return (
    <form onSubmit={onSubmit}>
      {field("from", "From")}
      {field("to", "To")}
      {chosen.from >= chosen.to ? (
        <p class="problem">The end must come after the start.</p>
      ) : (
        <p class="muted">Times are in {Intl.DateTimeFormat().resolvedOptions().timeZone}.</p>
      )}
      <button class="control primary" disabled={!(chosen.from < chosen.to)}>
        Apply
      </button>
    </form>
  );
}
