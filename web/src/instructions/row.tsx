import { SourceCode } from "../controls/source-code";
import { amountOf, formatAmount, formatBoth, type AlignedRow } from "./code";
import { gutterWidth } from "./gutter";
import type { Note, Sheet, Side } from "./sheet";

// In letters. No window is wide enough for more.
const LONGEST_TEXT = 600;
const DEEPEST_SHOWN = 4;

const SIGNS: Record<AlignedRow["kind"], string> = { same: "", changed: "~", added: "+", removed: "−" };

/** The widths that the cells of a side share. */
export function sideStyle(side: Side) {
  return { "--gutter": `${gutterWidth(side)}px`, "--address": `${side.addressWidth}ch` };
}

export function NoteCell({ note: { place, text }, side }: { note: Note; side: Side }) {
  return (
    <div class="asm-note source" role="gridcell" style={sideStyle(side)}>
      <span class="clip">
        <SourceCode text={text?.trim().slice(0, LONGEST_TEXT) ?? null} />
      </span>
      <span class="muted clip">{place}</span>
    </div>
  );
}

export function InstructionCell({ sheet, side, row }: { sheet: Sheet; side: Side; row: number }) {
  const { code } = side;
  const index = side.instructionAt[row];
  if (index < 0) return <div class="asm-side absent" role="gridcell" />;

  const instruction = code.instructions[index];
  const heat = Math.abs(amountOf(instruction, sheet.values)) / sheet.peak || 0;
  const kind = sheet.rows?.[row].kind;
  const inLoop = code.blocks.at(instruction.block)?.loop ?? null;
  const depth = inLoop === null ? 0 : Math.min(code.loops[inLoop].depth, DEEPEST_SHOWN);
  const loop = side.loopAt.get(index);
  const text = instruction.text.slice(0, LONGEST_TEXT);
  const mnemonic = /^\S*/.exec(text)![0];
  return (
    <div
      class={`asm-side ${kind ?? "alone"}${heat === 1 ? " hottest" : ""}`}
      role="gridcell"
      style={{ ...sideStyle(side), "--heat": heat && 0.12 + 0.88 * heat, "--bar": `${100 * heat}%`, "--depth": depth }}
    >
      <span class="asm-cost number" title={heat ? formatBoth(instruction, code.unit) : undefined}>
        {heat !== 0 && formatAmount(instruction, sheet.values, code.unit)}
      </span>
      <span class="asm-depth" />
      <code class="asm-address">{instruction.address}</code>
      <span class="asm-text">
        {kind && <i title={kind}>{SIGNS[kind]}</i>}
        <code class="clip" title={text}>
          <b>{mnemonic}</b>
          {text.slice(mnemonic.length)}
        </code>
        {loop && (
          <span class="badge" title={`${formatBoth(loop, code.unit)}, with the loops inside it`}>
            loop{loop.share !== 0 && ` ${formatAmount(loop, sheet.values, code.unit)}`}
          </span>
        )}
      </span>
    </div>
  );
}
