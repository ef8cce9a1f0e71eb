import { useRef } from "preact/hooks";
import { useWindowEvent } from "../browser/hooks";

/** A search field that `/` enters and Escape clears. */
export function SearchBox({ text, onChange }: { text: string; onChange: (text: string) => void }) {
  const input = useRef<HTMLInputElement>(null);
  useWindowEvent("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    input.current?.focus();
  });

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    onChange("");
    input.current?.blur();
  }

  return (
    <label class="control search-box">
      <input
        ref={input}
        type="search"
        placeholder="Search functions"
        aria-label="Search functions"
        spellcheck={false}
        value={text}
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      {!text && <kbd>/</kbd>}
    </label>
  );
}
