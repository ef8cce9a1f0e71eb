import { useState } from "preact/hooks";
import { Link, Picker } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import { SourceCode } from "../controls/source-code";
import type { FunctionLines, Lines } from "../data/answers";
import { NO_VALUE } from "../data/source";
import { inspecting } from "../explore/actions";
import { useAnswer, type Question } from "../explore/context";
import { useView } from "../state/use-view";
import { displayName, shortPath } from "../text/function-names";
import { formatCost, formatShare, formatValue, shareOf } from "../text/quantity";
import { rowsOf, type Row } from "./listing";
import { Section } from "./section";

const MOST_CALLS = 2;

export function SourceSection({ question, name }: { question: Question; name: string }) {
  const { view, update } = useView();
  const loaded = useAnswer(question, [name, view.revision], (signal) =>
    question.source.lines(question.selection, name, view.revision, signal),
  );
  const { revisions = [], revision, revision_label } = loaded.value ?? {};
  const all = revisions.reduce((sum, { total }) => sum + total, 0);
  const picker = revisions.length > (view.revision ? 0 : 1) && (
    <Picker
      quiet
      label="Revision"
      value={view.revision || revision || NO_VALUE}
      options={revisions.map(({ value, total }) => [
        value || NO_VALUE,
        `${revision_label} ${value || NO_VALUE} · ${formatShare(total, all)}`,
      ])}
      onChange={(value) => update({ revision: value })}
    />
  );
  return (
    <Section title="Source" controls={picker}>
      <LoadedPart loaded={loaded}>
        {(lines) => (
          <>
            {lines.functions.map((listed) => (
              <Listing
                key={`${listed.file}:${listed.start_line}`}
                listed={listed}
                summary={lines}
                isStored={question.source.store !== null}
              />
            ))}
            {lines.functions.length === 0 && <p class="section-note">No lines of it are in this selection.</p>}
          </>
        )}
      </LoadedPart>
    </Section>
  );
}

function whyNoSource({ file }: FunctionLines, { source_configured }: Lines, isStored: boolean): string {
  if (source_configured) return `${shortPath(file)} is in none of the folders that source is read from.`;
  return isStored
    ? "To see the code here, name its folder or repository under source_code in the server's configuration."
    : "To see the code here, give its folder to ingle as --source-dir.";
}

function Listing({ listed, summary, isStored }: { listed: FunctionLines; summary: Lines; isStored: boolean }) {
  const [isWhole, setWhole] = useState(false);
  const { source, lines } = listed;
  if (lines.every(({ line }) => line === 0))
    return <p class="section-note">This profile has no line numbers for it.</p>;
  const rows = rowsOf(listed, isWhole);
  const hottest = Math.max(...lines.map(({ total }) => Math.abs(total)));
  const doubts = [source?.mismatch, source?.doubt].filter(Boolean);
  return (
    <>
      {!source && (summary.source_configured || listed === summary.functions[0]) && (
        <p class="section-note">{whyNoSource(listed, summary, isStored)}</p>
      )}
      {doubts.length > 0 && <div class="notice">{doubts.join("; ")}</div>}
      <div class="source">
        <table>
          <thead>
            <tr>
              <th class="number">Total</th>
              <th class="number">Self</th>
              <th />
              <th>
                {shortPath(source?.path ?? listed.file)}
                {source?.revision && ` at ${source.revision.slice(0, 20)}`}
              </th>
            </tr>
          </thead>
          <tbody>
            {rows.map((row, index) => (
              <Line
                key={row.line}
                row={row}
                summary={summary}
                hottest={hottest}
                follows={row.text === null || index === 0 || rows[index - 1].line === row.line - 1}
              />
            ))}
          </tbody>
        </table>
      </div>
      {rows.length < rowsOf(listed, true).length && (
        <button class="link section-note" onClick={() => setWhole(true)}>
          Show the whole function
        </button>
      )}
    </>
  );
}

function Line({
  row: { line, text, cost },
  summary,
  hottest,
  follows,
}: {
  row: Row;
  summary: Lines;
  hottest: number;
  follows: boolean;
}) {
  const heat = Math.abs(cost?.total ?? 0) / hottest || 0;
  const figure = (value = 0) => (
    <td class="number" title={value ? `${formatCost(value, summary)}, ${shareOf(value, summary)}` : undefined}>
      {value !== 0 && formatValue(value, summary.unit)}
    </td>
  );
  return (
    <tr
      class={`${heat === 1 ? "hottest" : ""} ${follows ? "" : "after-gap"}`}
      style={{ "--heat": cost ? `${4 + 24 * heat}%` : "0%" }}
    >
      {figure(cost?.total)}
      {figure(cost?.self)}
      <td class="number muted">{line || "?"}</td>
      <td>
        <SourceCode text={text} />
        {cost?.calls.slice(0, MOST_CALLS).map(({ name, total }) => (
          <Link key={name} class="line-call" title={`${name}: ${formatCost(total, summary)}`} to={inspecting(name)}>
            {displayName(name)}
          </Link>
        ))}
      </td>
    </tr>
  );
}
