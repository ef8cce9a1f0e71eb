// What a listing shows, row by row: one function, or two that are aligned.
import { escapePattern } from "../data/selector";
import { formatRelative } from "../text/change";
import { formatValue } from "../text/quantity";
import { arrowsOf, type Arrow, type Branch } from "./arrows";
import { amountOf, formatAmount, type AlignedCode, type AlignedRow, type Code, type Loop, type Values } from "./code";

export interface Side {
  code: Code;
  /** By row. -1 where this side has nothing. */
  instructionAt: Int32Array;
  /** By instruction. */
  rowOf: Int32Array;
  arrows: Arrow[];
  lanes: number;
  /** The innermost loop that starts at an instruction. */
  loopAt: Map<number, Loop>;
  /** In letters. */
  addressWidth: number;
}

/** A loop that is worth a visit. */
export interface Stop {
  first: number;
  last: number;
  address: string;
  figure: string;
  /** In a comparison. */
  direction?: "up" | "down";
  /** The size of the change, which tells a loop that matters from one that does not. */
  amount?: string;
  /** Its index in the code of each side. */
  loops: (number | null)[];
}

/** A row of source, above the instructions that were made from it. */
export interface Note {
  place: string;
  text: string | null;
}

export interface Sheet {
  length: number;
  values: Values;
  sides: Side[];
  /** Of a comparison. */
  rows: AlignedRow[] | null;
  notes: Map<number, Note>;
  /** The largest amount of an instruction, on either side. */
  peak: number;
  /** By row, from 0 to 1. */
  heat: Float32Array;
  /** Rows, the hottest first. */
  hotSpots: number[];
  /** The most notable first. No two start at one row. */
  stops: Stop[];
  /** The row to open on. */
  opening: number;
}

// A loop whose own instructions have less of the function is no stop.
const LEAST_LOOP_SHARE = 0.005;
// A hot spot stands for this many rows on each side, and has at least this part of the hottest one's heat.
const SPOT_REACH = 6;
const LEAST_SPOT_HEAT = 0.02;
const MOST_SPOTS = 99;

/** `notes` is by the instruction that each stands above. */
export function sheetOf(code: Code, values: Values, notes = new Map<number, Note>()): Sheet {
  const instructionAt = new Int32Array(code.instructions.length + notes.size).fill(-1);
  const notesByRow = new Map<number, Note>();
  for (let index = 0, row = 0; index < code.instructions.length; index++) {
    const note = notes.get(index);
    if (note) notesByRow.set(row++, note);
    instructionAt[row++] = index;
  }
  const side = sideOf(code, instructionAt);
  const stops = code.loops
    .map((loop, index) => ({ loop, index }))
    .filter(({ loop }) => loop.self.share >= LEAST_LOOP_SHARE)
    .sort((a, b) => b.loop.self.share - a.loop.self.share)
    .map(({ loop, index }) => ({
      first: side.rowOf[loop.first],
      last: side.rowOf[loop.last],
      address: code.instructions[loop.first].address,
      figure: formatAmount(loop, values, code.unit),
      loops: [index],
    }));
  const sheet = heated([side], values);
  return { ...sheet, rows: null, notes: notesByRow, stops: distinct(stops), opening: sheet.hotSpots[0] ?? 0 };
}

/** It opens on the loop that changed. A function that only one side has is listed by itself. */
export function alignedSheetOf(aligned: AlignedCode): Sheet {
  const { base, target, rows, values, loops, changed_loop } = aligned;
  if (!base || !target) return sheetOf((base ?? target)!, values);
  const column = (side: "base" | "target") => Int32Array.from(rows, (row) => row[side] ?? -1);
  const sheet = heated([sideOf(base, column("base")), sideOf(target, column("target"))], values);

  const changed = changed_loop === null ? [] : [loops[changed_loop]];
  const stops = [...changed, ...loops].flatMap((change): Stop[] => {
    const [before, after] = [base.loops[change.base ?? -1], target.loops[change.target ?? -1]] as (Loop | undefined)[];
    if (change !== changed[0] && Math.max(before?.self.share ?? 0, after?.self.share ?? 0) < LEAST_LOOP_SHARE)
      return [];
    // A change of share is one of the whole profile, as in the list of functions.
    const own = (code: Code, loop?: Loop) => (loop ? loop.self.share * amountOf(code, values) : 0);
    const stop: Stop = {
      first: change.first_row,
      last: change.last_row,
      address: (after ? target.instructions[after.first] : base.instructions[before!.first]).address,
      figure: formatRelative(own(base, before), own(target, after)),
      amount: values === "count" ? formatValue(Math.abs(change.delta), target.unit) : undefined,
      direction: change.delta > 0 ? "up" : "down",
      loops: [change.base, change.target],
    };
    return [stop];
  });
  const opening = changed[0]?.first_row ?? sheet.hotSpots[0] ?? 0;
  return { ...sheet, rows, notes: new Map(), stops: distinct(stops), opening };
}

/** The stop that starts at a row, or else the shortest that holds it. */
export function stopAt({ stops }: Sheet, row: number): Stop | undefined {
  const around = stops.filter(({ first, last }) => first <= row && row <= last);
  return around.find(({ first }) => first === row) ?? around.sort((a, b) => a.last - a.first - (b.last - b.first))[0];
}

/** The row that the branch in a row leads to, on the last side that has one. */
export function branchTarget({ sides }: Sheet, row: number): number | undefined {
  const targets = sides.map(({ code, instructionAt, rowOf }) => {
    const target = instructionAt[row] >= 0 ? code.instructions[instructionAt[row]].target : undefined;
    return target === undefined ? undefined : rowOf[target];
  });
  return targets.filter((target) => target !== undefined).at(-1);
}

/** The symbol that a row ends with, as in `call 1130 <f(int)>`, on the last side that has one. */
export function calleeAt({ sides }: Sheet, row: number): string | undefined {
  const texts = sides.map(({ code, instructionAt }) => code.instructions[instructionAt[row]]?.text ?? "");
  return texts.flatMap((text) => (text.endsWith(">") ? [text.slice(text.indexOf("<") + 1, -1)] : [])).at(-1);
}

/** The rows whose text holds `wanted`, in any case and spacing, or whose address is that, with or without `0x`. */
export function foundRows({ length, sides, notes }: Sheet, wanted: string): number[] {
  const words = wanted.trim().split(/\s+/);
  if (words[0] === "") return [];
  const pattern = new RegExp(words.map(escapePattern).join("\\s+"), "i");
  const address = wanted
    .trim()
    .toLowerCase()
    .replace(/^(0x)?0*(?=.)/, "");
  const isFound = new Uint8Array(length);
  for (const { code, rowOf } of sides) {
    code.instructions.forEach((each, index) => {
      if (each.address === address || pattern.test(each.text)) isFound[rowOf[index]] = 1;
    });
  }
  for (const [row, { place, text }] of notes) isFound[row] = Number(pattern.test(`${text ?? ""} ${place}`));
  return [...isFound.keys()].filter((row) => isFound[row]);
}

function distinct(stops: Stop[]): Stop[] {
  const seen = new Set<number>();
  return stops.filter(({ first }) => !seen.has(first) && seen.add(first));
}

function sideOf(code: Code, instructionAt: Int32Array): Side {
  const rowOf = new Int32Array(code.instructions.length);
  instructionAt.forEach((index, row) => index >= 0 && (rowOf[index] = row));
  const branches: Branch[] = [];
  code.instructions.forEach(
    ({ target }, index) => target !== undefined && branches.push([rowOf[index], rowOf[target]]),
  );
  const arrows = arrowsOf(branches, instructionAt.length);
  return {
    code,
    instructionAt,
    rowOf,
    arrows,
    lanes: arrows.reduce((most, { lane }) => Math.max(most, (lane ?? 0) + 1), 0),
    loopAt: new Map(code.loops.map((loop) => [loop.first, loop])),
    addressWidth: code.instructions.reduce((most, { address }) => Math.max(most, address.length), 1),
  };
}

function heated(sides: Side[], values: Values) {
  const { length } = sides[0].instructionAt;
  const amounts = new Float64Array(length);
  for (const { code, rowOf } of sides) {
    code.instructions.forEach((instruction, index) => {
      amounts[rowOf[index]] = Math.max(amounts[rowOf[index]], Math.abs(amountOf(instruction, values)));
    });
  }
  const peak = amounts.reduce((most, amount) => Math.max(most, amount), 0);
  const heat = Float32Array.from(amounts, (amount) => amount / peak || 0);
  return { length, values, sides, peak, heat, hotSpots: hotSpotsOf(heat) };
}

function hotSpotsOf(heat: Float32Array): number[] {
  const warm = [...heat.keys()].filter((row) => heat[row] >= LEAST_SPOT_HEAT).sort((a, b) => heat[b] - heat[a]);
  const spots: number[] = [];
  for (const row of warm) {
    if (spots.every((spot) => Math.abs(spot - row) > SPOT_REACH) && spots.push(row) === MOST_SPOTS) break;
  }
  return spots;
}
