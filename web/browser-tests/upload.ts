import assert from "node:assert/strict";

type Bytes = number[];

function varint(value: bigint): Bytes {
  const bytes = [];
  for (value = BigInt.asUintN(64, value); value > 127n; value >>= 7n) bytes.push(Number(value & 127n) | 128);
  return [...bytes, Number(value)];
}

const integer = (field: number, value: number): Bytes => [field << 3, ...varint(BigInt(value))];
const message = (field: number, ...parts: Bytes[]): Bytes => [
  (field << 3) | 2,
  ...varint(BigInt(parts.flat().length)),
  ...parts.flat(),
];

/** Maps a stack, written "main;work" with the root first, to its seconds of CPU time. "|key=value" adds a label. */
export type Stacks = Record<string, number>;

const framesOf = (stack: string) => (stack === "" ? [] : stack.split("|")[0].split(";"));
const labelsOf = (stack: string) =>
  stack
    .split("|")
    .slice(1)
    .map((label) => label.split("="));

/**
 * A pprof CPU profile of ten seconds, with 100 samples a second. A function's id, its location's id and its name's
 * index are all one number.
 */
export function encodeProfile(stacks: Stacks, startSeconds: number): Uint8Array {
  const header = ["", "cpu", "nanoseconds", "samples", "count"];
  const functions = new Set(Object.keys(stacks).flatMap(framesOf));
  const texts = [...header, ...functions, ...Object.keys(stacks).flatMap(labelsOf).flat()];
  const ids = new Map([...functions].map((name, index) => [name, header.length + index]));
  const cpuTime = [integer(1, 1), integer(2, 2)];

  const samples = Object.entries(stacks).map(([stack, seconds]) => {
    const locations = framesOf(stack).map((name) => integer(1, ids.get(name)!));
    const labels = labelsOf(stack).map(([key, value]) =>
      message(3, integer(1, texts.indexOf(key)), integer(2, texts.indexOf(value))),
    );
    const values = [integer(2, Math.round(seconds * 100)), integer(2, Math.round(seconds * 1e9))];
    return message(2, ...locations.reverse(), ...values, ...labels);
  });
  const locations = [...ids.values()].map((id) => message(4, integer(1, id), message(4, integer(1, id))));
  const definitions = [...ids.values()].map((id) => message(5, integer(1, id), integer(2, id)));
  const strings = texts.map((text) => message(6, [...Buffer.from(text)]));
  const timing = [integer(9, startSeconds * 1e9), integer(10, 10e9), message(11, ...cpuTime), integer(12, 1e7)];
  return Uint8Array.from(
    [
      message(1, integer(1, 3), integer(2, 4)),
      message(1, ...cpuTime),
      ...samples,
      ...locations,
      ...definitions,
      ...strings,
      ...timing,
    ].flat(),
  );
}

/** A program that is loaded where it was linked. */
export interface Program {
  name: string;
  buildId: string;
  start: number;
}

/** A CPU profile of ten seconds with no names: each sample is one address in the program, and its seconds. */
export function encodeAddresses(program: Program, samples: Map<number, number>, startSeconds: number): Uint8Array {
  const { name, buildId, start } = program;
  const strings = ["", "cpu", "nanoseconds", name, buildId].map((text) => message(6, [...Buffer.from(text)]));
  const cpuTime = [integer(1, 1), integer(2, 2)];
  const mapping = message(3, integer(1, 1), integer(2, start), integer(3, 2 * start), integer(5, 3), integer(6, 4));
  const rows = [...samples].flatMap(([address, seconds]) => [
    message(2, integer(1, address), integer(2, seconds * 1e9)),
    message(4, integer(1, address), integer(2, 1), integer(3, address)),
  ]);
  const timing = [integer(9, startSeconds * 1e9), integer(10, 10e9), message(11, ...cpuTime), integer(12, 1e7)];
  return Uint8Array.from([message(1, ...cpuTime), mapping, ...rows, ...strings, ...timing].flat());
}

/** Stores a CPU profile that began `age` seconds ago. `name` is a service with its labels: `shop{node=n1}`. */
export async function upload(server: string, name: string, stacks: Stacks, age = 30): Promise<void> {
  const body = Buffer.from(encodeProfile(stacks, Math.floor(Date.now() / 1000) - age));
  const response = await fetch(`${server}/ingest?name=${encodeURIComponent(name)}`, { method: "POST", body });
  assert.ok(response.ok, await response.text());
}
