import { useState } from "preact/hooks";
import { Picker } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import type { Breakdown, BreakdownRow } from "../data/answers";
import { withLabel } from "../data/selector";
import { NO_VALUE, type Subject } from "../data/source";
import { splittingLabels, useAnswer, type Question } from "../explore/context";
import { useView } from "../state/use-view";
import { formatCount, formatLevel, formatShare, formatValue } from "../text/quantity";
import { BarRow, Section } from "./section";

const ROWS_AT_FIRST = 6;

interface Props {
  question: Question;
  subject: Subject;
}

export function BreakdownSection({ question, subject }: Props) {
  const { view, update } = useView();
  const names = splittingLabels(question);
  const label = view.by || names.at(0);
  if (label === undefined) return null;
  const picker = (
    <Picker
      quiet
      label="Break down by"
      value={label}
      options={names.map((name) => [name, `by ${name}`])}
      onChange={(by) => update({ by })}
    />
  );
  return (
    <Section title="Breakdown" controls={picker}>
      <Rows question={question} subject={subject} label={label} />
    </Section>
  );
}

function Rows({ question, subject, label }: Props & { label: string }) {
  const loaded = useAnswer(question, [subject, label], (signal) =>
    question.source.breakdown(question.selection, subject, label, signal),
  );
  const [showsAll, setShowsAll] = useState(false);
  return (
    <LoadedPart loaded={loaded}>
      {(breakdown) => {
        const rows = breakdown.values.slice(0, showsAll ? undefined : ROWS_AT_FIRST);
        const longest = Math.max(...breakdown.values.map((row) => Math.abs(row.level ?? row.total)));
        return (
          <>
            {rows.length > 0 && <p class="section-note">Shares are of each {breakdown.label}’s own total.</p>}
            {rows.map((row) => (
              <Row key={row.value} row={row} breakdown={breakdown} longest={longest} />
            ))}
            {rows.length < breakdown.values.length && (
              <button class="link section-note" onClick={() => setShowsAll(true)}>
                Show {formatCount(breakdown.values.length - rows.length, "more", "more")}
              </button>
            )}
            {showsAll && rows.length < breakdown.value_count && (
              <p class="section-note">These are the first of {breakdown.value_count.toLocaleString("en")}.</p>
            )}
          </>
        );
      }}
    </LoadedPart>
  );
}

function Row({ row, breakdown, longest }: { row: BreakdownRow; breakdown: Breakdown; longest: number }) {
  const { view } = useView();
  const { value, total, level, share, profiles, unusual, score = 0 } = row;
  return (
    <BarRow
      name={value || NO_VALUE}
      hint={`${formatShare(share, 1)} of all that this ${breakdown.label} has. Click to see only this one.`}
      to={{ query: withLabel(view.query, breakdown.label, value) }}
      length={(level ?? total) / longest}
      figures={[
        level === undefined ? formatValue(total, breakdown.unit) : formatLevel(level, breakdown),
        formatShare(share, 1),
      ]}
      note={profiles === undefined ? undefined : formatCount(profiles, "profile")}
      badge={unusual ? `unusually ${score > 0 ? "high" : "low"}` : undefined}
    />
  );
}
