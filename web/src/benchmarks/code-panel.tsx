import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { useKeys } from "../browser/keys";
import { Segments } from "../controls/choices";
import { LoadedPart } from "../controls/load-state";
import type { Loaded } from "../data/use-load";
import { amountOf, formatAmount, formatBoth, type AlignedCode, type Code, type Values } from "../instructions/code";
import { useFound } from "../instructions/find";
import { Listing } from "../instructions/listing";
import { alignedSheetOf, sheetOf, type Sheet } from "../instructions/sheet";
import { stopKeys, Stops, type Cursor } from "../instructions/stops";
import { useCursor } from "../instructions/use-cursor";
import { useView } from "../state/use-view";
import { displayName } from "../text/function-names";
import { formatCount } from "../text/quantity";
import { Relative } from "./figures";
import { FlowView } from "./flow-view";
import { titleOf } from "./places";

export type CodeAnswer = Code | AlignedCode;

/** The function of an answer. Of two, it is the target's. */
export function codeOf(answer: CodeAnswer): Code {
  return "rows" in answer ? (answer.target ?? answer.base)! : answer;
}

interface Props {
  loaded: Loaded<CodeAnswer>;
  values: Values;
  onCall: (name: string) => void;
  /** More controls. */
  children: ComponentChildren;
}

/** One function, or two that are aligned, as instructions or as a graph. */
export function CodePanel({ loaded, values, onCall, children }: Props) {
  const { view, update } = useView();
  useKeys({ "1": () => update({ tab: "flame" }), "2": () => update({ tab: "graph" }) });
  const name = loaded.value && titleOf(codeOf(loaded.value).name);
  return (
    <section class="panel code-panel" aria-label="Code">
      <header>
        <h2 class="grow clip" title={name ?? undefined}>
          {name && displayName(name)}
        </h2>
        {children}
        <Segments
          label="View"
          value={view.tab === "graph" ? "graph" : "flame"}
          options={[
            ["flame", "Instructions"],
            ["graph", "Control flow"],
          ]}
          onChange={(tab) => update({ tab })}
        />
      </header>
      <LoadedPart loaded={loaded}>
        {(answer) => <Body answer={answer} values={values} isStale={loaded.loading} onCall={onCall} />}
      </LoadedPart>
    </section>
  );
}

interface BodyProps extends Pick<Props, "values" | "onCall"> {
  answer: CodeAnswer;
  isStale: boolean;
}

function Body({ answer, values, isStale, onCall }: BodyProps) {
  const { view } = useView();
  const sheet = useMemo(() => ("rows" in answer ? alignedSheetOf(answer) : sheetOf(answer, values)), [answer, values]);
  const cursor = useCursor(sheet, isStale);
  const found = useFound(sheet);
  const headings = sheet.sides.map((_, index) => <Heading key={index} answer={answer} sheet={sheet} index={index} />);
  if (sheet.length === 0) return <p class="placeholder">The profile holds no instructions of this function.</p>;
  const isKnown = sheet.sides.every(({ code }) => code.architecture !== null);
  return (
    <>
      <p class="caption">{captionOf(answer, sheet)}</p>
      <Stops sheet={sheet} cursor={cursor} found={found} ownsKeys />
      {view.tab !== "graph" ? (
        <Listing sheet={sheet} cursor={cursor} headings={headings} found={found} onCall={onCall} ownsKeys />
      ) : isKnown ? (
        <Flows sheet={sheet} cursor={cursor} headings={headings} />
      ) : (
        <p class="placeholder">
          Control flow is known for x86-64, AArch64 and RISC-V, and these instructions look like none of them.
        </p>
      )}
    </>
  );
}

function Flows({ sheet, cursor, headings }: { sheet: Sheet; cursor: Cursor; headings: ComponentChildren[] }) {
  const { update } = useView();
  useKeys(stopKeys(sheet, cursor));
  return (
    <div class="flows">
      {headings.map((heading, index) => (
        <div key={`${index} ${sheet.sides[index].code.name}`}>
          <div class="asm-head">
            <div class="clip">{heading}</div>
          </div>
          <FlowView
            sheet={sheet}
            index={index}
            row={cursor.row}
            onChoose={(row) => update({ tab: "flame", row: `${row}` })}
          />
        </div>
      ))}
    </div>
  );
}

function captionOf(answer: CodeAnswer, { rows, values, peak }: Sheet): string {
  const figures =
    peak === 0 ? "No instruction has any of this counter." : values === "share" ? "Shares are of the function." : "";
  if (!("rows" in answer)) {
    const { instructions, loops, architecture } = answer;
    const kind = architecture
      ? ` of ${architecture}, with ${loops.length > 0 ? formatCount(loops.length, "loop") : "no loops"}`
      : "";
    return `${formatCount(instructions.length, "instruction")}${kind}. ${figures}`;
  }
  if (!rows)
    return `Only the ${answer.base ? "base" : "target"} has it. It may be inlined, or too cold to be kept, in the other. ${figures}`;
  const parts = (["changed", "removed", "added", "same"] as const)
    .filter((kind) => answer.summary[kind] > 0)
    .map((kind) => `${answer.summary[kind].toLocaleString("en")} ${kind === "same" ? "the same" : kind}`);
  const { changed, removed, added } = answer.summary;
  const verdict =
    changed + removed + added === 0 ? "The instructions are the same" : `Instructions: ${parts.join(", ")}`;
  return `${verdict}, whatever their addresses and registers. ${figures}`;
}

function Heading({ answer, sheet, index }: { answer: CodeAnswer; sheet: Sheet; index: number }) {
  const { code } = sheet.sides[index];
  if (!("rows" in answer)) {
    return (
      <>
        <b>{formatBoth(code, code.unit)}</b> of the profile
      </>
    );
  }
  const { base, target, values } = answer;
  return (
    <>
      <b>
        {code === base ? "Base" : "Target"} {formatAmount(code, values, code.unit)}
        {base && code === target && (
          <>
            , <Relative base={amountOf(base, values)} target={amountOf(target, values)} />
          </>
        )}
      </b>{" "}
      {base?.name === target?.name
        ? formatCount(code.instructions.length, "instruction")
        : displayName(titleOf(code.name))}
    </>
  );
}
