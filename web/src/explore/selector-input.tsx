import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { itemAfter } from "../controls/popup";
import { pause } from "../data/poll";
import { formatSelector, parseSelector } from "../data/selector";
import type { DataSource, TimeRange } from "../data/source";
import { useLoad } from "../data/use-load";
import { useView } from "../state/use-view";
import { searchFor } from "../text/function-names";
import { formatCount } from "../text/quantity";
import { gapAt, type Gap } from "./completion";

const MOST_OFFERS = 50;
// In milliseconds.
const TYPING_PAUSE = 80;

interface Offer {
  text: string;
  note: string;
}

async function offersFor(gap: Gap, source: DataSource, range: TimeRange, signal: AbortSignal): Promise<Offer[]> {
  await pause(TYPING_PAUSE, signal);
  const scope = { from: range.from, to: range.to, query: formatSelector(gap.before) };
  if (gap.label) {
    const { values } = await source.labelValues(scope, gap.label, gap.typed, signal);
    return values.map(({ value, processes }) => ({
      text: value,
      note: processes ? formatCount(processes, "process", "processes") : "",
    }));
  }
  const { labels } = await source.labels(scope, signal);
  return labels
    .filter(({ name }) => searchFor(gap.typed)(name) && !gap.before.matchers.some((matcher) => matcher.name === name))
    .map(({ name, value_count }) => ({
      text: name,
      note: value_count === null ? "" : formatCount(value_count, "value"),
    }));
}

interface Props {
  source: DataSource;
  query: string;
  label?: string;
  onChoose: (query: string) => void;
}

/** The selector as text. It offers the names and values that fit what stands before the caret. */
export function SelectorInput({ source, query, label = "Selector", onChoose }: Props) {
  const { view } = useView();
  const input = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState({ text: query, caret: -1 });
  const [chosen, setChosen] = useState(-1);
  useLayoutEffect(() => setDraft({ text: query, caret: -1 }), [query]);

  const gap = draft.caret < 0 ? null : gapAt(draft.text, draft.caret);
  const loaded = useLoad([gap?.label, gap?.typed, gap?.before, view.from, view.to], (signal) =>
    gap ? offersFor(gap, source, view, signal).then((offers) => ({ label: gap.label, offers })) : Promise.resolve(null),
  );
  const offers = gap && loaded.value?.label === gap.label ? loaded.value.offers.slice(0, MOST_OFFERS) : [];

  function follow() {
    const { value, selectionStart } = input.current!;
    if (value === draft.text && selectionStart === draft.caret) return;
    setDraft({ text: value, caret: selectionStart ?? 0 });
    setChosen(-1);
  }

  function accept(offer: Offer) {
    const { text, caret } = gap!.fill(offer.text);
    input.current!.value = text;
    input.current!.setSelectionRange(caret, caret);
    follow();
  }

  function submit() {
    const selector = parseSelector(draft.text);
    const text = selector ? formatSelector(selector) || (source.store ? "{}" : "") : draft.text;
    setDraft({ text, caret: -1 });
    onChoose(text);
    input.current!.blur();
  }

  function onKeyDown(event: KeyboardEvent) {
    const next = itemAfter(event, chosen, offers.length);
    const offer = offers.at(event.key === "Tab" && gap?.typed ? Math.max(chosen, 0) : chosen < 0 ? Infinity : chosen);
    if (next !== null) setChosen(next);
    else if (offer && (event.key === "Enter" || event.key === "Tab")) accept(offer);
    else if (event.key === "Enter") submit();
    else if (event.key === "Escape") setDraft({ text: offers.length > 0 ? draft.text : query, caret: -1 });
    else return;
    event.preventDefault();
  }

  return (
    <div class="selector">
      <input
        ref={input}
        class="control"
        role="combobox"
        aria-label={label}
        aria-expanded={offers.length > 0}
        aria-controls="selector-offers"
        aria-activedescendant={chosen < 0 ? undefined : `selector-offer-${chosen}`}
        placeholder='{label="value", other=~"regex"}'
        autocomplete="off"
        spellcheck={false}
        value={draft.text}
        onInput={follow}
        onClick={follow}
        onKeyUp={({ key }) => /^(Arrow(Left|Right)|Home|End|Tab)$/.test(key) && follow()}
        onKeyDown={onKeyDown}
        onBlur={() => setDraft(({ text }) => ({ text, caret: -1 }))}
      />
      {draft.text !== query && (
        <button class="apply" onClick={submit}>
          Apply <kbd>Enter</kbd>
        </button>
      )}
      {offers.length > 0 && (
        <div id="selector-offers" class="popup" role="listbox" onPointerDown={(event) => event.preventDefault()}>
          {offers.map((offer, index) => (
            <div
              key={offer.text}
              ref={(element) => void (index === chosen && element?.scrollIntoView({ block: "nearest" }))}
              id={`selector-offer-${index}`}
              class="item"
              role="option"
              aria-selected={index === chosen}
              onClick={() => accept(offer)}
            >
              <span class="clip">{offer.text}</span> <span class="muted">{offer.note}</span>
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
