import type { Summary } from "../data/answers";
import type { Question } from "../explore/context";
import { formatCount, formatValue } from "../text/quantity";
import { formatSpan } from "../text/time";
import { typePhrase } from "../text/type-names";

/** Such as "CPU time, summed over 40 profiles from 4 processes". */
export function Meaning({ summary, type, question }: { summary: Summary; type: string; question: Question }) {
  return (
    <>
      <b>{typePhrase(type)}</b>
      {summary.work && (
        <>
          {" "}
          <b>per operation</b>, over {formatCount(summary.work, "operation")}
        </>
      )}
      <Origin summary={summary} />.{question.source.store && <Gaps summary={summary} />}
    </>
  );
}

/** Files are always added up. Only a store, which knows their times, averages a gauge. */
function Origin({ summary: { kind, profiles, processes, snapshots } }: { summary: Summary }) {
  const count = <b>{formatCount(profiles, "profile")}</b>;
  if (processes === undefined) return profiles > 1 ? <>, summed over {count}</> : null;
  return (
    <>
      , {kind === "gauge" && !snapshots ? "averaged" : "summed"} over {count} from{" "}
      <b>{formatCount(processes, "process", "processes")}</b>
    </>
  );
}

const MOST_GAPS_LISTED = 10;

function Gaps({ summary: { gaps = [] } }: { summary: Summary }) {
  if (gaps.length === 0) return null;
  const seconds = gaps.reduce((sum, { from, to }) => sum + to - from, 0);
  const list = gaps.slice(0, MOST_GAPS_LISTED).map(({ from, to }) => formatSpan(from, to));
  return <span title={list.join("\n")}> No data for {formatValue(seconds, "seconds")} of the range.</span>;
}
