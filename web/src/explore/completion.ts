// What may be typed next in a selector.
import { escapePattern, formatName, leadingMatchers, MATCHER_START, unquote, type Selector } from "../data/selector";

export interface Gap {
  /** The label whose value is being typed, or "" if a label's name is. */
  label: string;
  /** What has been typed of it. */
  typed: string;
  /** The conditions before it. */
  before: Selector;
  /** The whole text with a name or a value filled in, and where the caret goes. */
  fill: (choice: string) => { text: string; caret: number };
}

const OPEN_VALUE = new RegExp(String.raw`^${MATCHER_START}"?((?:[^"\\]|\\[^])*)$`);

/** Null where nothing can be offered. */
export function gapAt(text: string, caret: number): Gap | null {
  if (text.trim() === "") [text, caret] = ["{}", 1];
  const start = text.indexOf("{") + 1;
  if (start === 0 || caret < start) return null;
  const { matchers, length } = leadingMatchers(text.slice(start, caret));
  if (length > 0 && text[start + length - 1] !== ",") return null;
  const before = { origin: text.slice(0, start - 1).trim(), matchers };
  const [done, open, rest] = [text.slice(0, start + length), text.slice(start + length, caret), text.slice(caret)];
  const join = (head: string, tail: string) => ({
    text: head + tail + (tail.includes("}") ? "" : "}"),
    caret: head.length,
  });

  const name = /^(\s*)([\w.-]*)$/.exec(open);
  if (name) {
    const tail = rest.replace(/^[\w.-]*/, "");
    const sign = /^\s*[=!]/.test(tail) ? "" : '="';
    return {
      label: "",
      typed: name[2],
      before,
      fill: (choice) => join(done + name[1] + formatName(choice) + sign, tail),
    };
  }

  const value = OPEN_VALUE.exec(open);
  if (!value) return null;
  const [, label, operator, raw] = value;
  // In a regular expression, each alternative is completed by itself.
  const isPattern = operator.endsWith("~");
  const kept = isPattern ? raw.slice(0, raw.lastIndexOf("|") + 1) : "";
  const head = `${done}${/^\s*/.exec(open)![0]}${label}${operator}"${kept}`;
  const tail = rest.replace(/^(?:[^"\\,}]|\\[^])*"/, "");
  return {
    label: unquote(label),
    typed: unquote(`"${raw.slice(kept.length)}"`),
    before,
    fill: (choice) => join(head + JSON.stringify(isPattern ? escapePattern(choice) : choice).slice(1), tail),
  };
}
