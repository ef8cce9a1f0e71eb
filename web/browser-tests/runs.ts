// Submits benchmark runs, as LNT's clients do.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

/** Its text and its cycles. The instruction at index i has the address 4i, after the start of its profile. */
export type Line = [text: string, cycles?: number];

/** A profile in LNT's JSON form, in base64. */
export function profileOf(functions: Record<string, Line[]>, start = 0n): string {
  const cycles = Object.values(functions)
    .flat()
    .reduce((sum, [, count = 0]) => sum + count, 0);
  const document = {
    disassembly_format: "raw",
    counters: { cycles },
    functions: Object.entries(functions).map(([name, lines]) => ({
      name,
      instructions: lines.map(([text, count = 0], index) => ({
        address: `${start + BigInt(4 * index)}`,
        counters: { cycles: count },
        text,
      })),
    })),
  };
  // A number of JavaScript cannot hold an address.
  return gzipSync(JSON.stringify(document).replace(/"address":"(\d+)"/g, '"address":$1')).toString("base64");
}

/** The file of a real recording of a small C++ program. */
export const recordingPath = (name: "before" | "after") => `../tests/data/benchmark/${name}.lntprof`;

/** The same, in base64. */
export function recording(name: "before" | "after"): string {
  return readFileSync(recordingPath(name)).toString("base64");
}

interface Test {
  name: string;
  profile?: string;
  [metric: string]: unknown;
}

/** Returns the run's UUID. */
export async function submit(
  server: string,
  commit: string,
  tests: Test[],
  machine = "bench-1",
  token = "",
): Promise<string> {
  const body = JSON.stringify({ format_version: "5", machine: { name: machine }, commit: { value: commit }, tests });
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(`${server}/api/suites/nts/runs`, { method: "POST", headers, body });
  const answer = (await response.json()) as { uuid: string };
  assert.equal(response.status, 201, JSON.stringify(answer));
  return answer.uuid;
}
