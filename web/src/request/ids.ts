// One request, as the samples that carry its trace or span id.
import { formatSelector, matchersOf, type Matcher } from "../data/selector";

/** Datadog's profilers also mark each sample with the first span of the request in its process. */
export const ID_LABELS = ["trace_id", "span_id", "root_span_id"];

const SPAN_DIGITS = 16;
const TRACE_DIGITS = 32;

/** As the server stores it. Tracers also write ids in upper case, with dashes, without leading zeros or in decimal. */
function hexOf(text: string): string | null {
  const id = text.trim().toLowerCase().replace(/^0x|-/g, "");
  if (/^\d{17,20}$/.test(id)) return BigInt(id).toString(16).padStart(SPAN_DIGITS, "0");
  return /^[\da-f]{1,32}$/.test(id) ? id.padStart(SPAN_DIGITS, "0") : null;
}

function spanMatcher(name: string, text: string): Matcher {
  return { name, operator: "=", value: hexOf(text) ?? text.trim() };
}

/** An id of 64 bits may be the lower half of a whole one, as in Datadog's logs. */
function traceMatcher(text: string): Matcher {
  const hex = hexOf(text);
  if (hex?.length === SPAN_DIGITS) return { name: "trace_id", operator: "=~", value: `.*${hex}` };
  return { name: "trace_id", operator: "=", value: hex?.padStart(TRACE_DIGITS, "0") ?? text.trim() };
}

/**
 * The selectors that may hold the request, best first. Many agents label samples with a span and no trace, so the
 * span does not wait for both.
 */
export function requestQueries(traceId: string, spanId: string, within: string): string[] {
  const matchers = spanId ? [spanMatcher("root_span_id", spanId), spanMatcher("span_id", spanId)] : [];
  if (traceId) matchers.push(traceMatcher(traceId));
  const others = matchersOf(within).filter(({ name }) => !ID_LABELS.includes(name));
  return matchers.map((matcher) => formatSelector({ origin: "", matchers: [...others, matcher] }));
}

export interface RequestId {
  kind: "Trace" | "Span";
  id: string;
}

/** The one trace or span that a selector picks, if it does. */
export function requestOf(query: string): RequestId | null {
  const ids = matchersOf(query).flatMap(({ name, operator, value }): RequestId[] => {
    const id = operator === "=" ? value : operator === "=~" && /^\.\*([\da-f]{16})$/.exec(value)?.[1];
    return id && ID_LABELS.includes(name) ? [{ kind: name === "trace_id" ? "Trace" : "Span", id }] : [];
  });
  return ids.find(({ kind }) => kind === "Span") ?? ids.at(0) ?? null;
}
