// Submits benchmark runs, as LNT's clients do.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

/** Its text and its cycles. The instruction at index i has the address 4i. */
export type Line = [text: string, cycles?: number];

/** A profile in LNT's JSON form, in base64. */
export function profileOf(functions: Record<string, Line[]>): string {
  const cycles = Object.values(functions)
    .flat()
    .reduce((sum, [, count = 0]) => sum + count, 0);
  const document = {
    disassembly_format: "raw",
    counters: { cycles },
    functions: Object.entries(functions).map(([name, lines]) => ({
      name,
      instructions: lines.map(([text, count = 0], index) => ({
        address: 4 * index,
        counters: { cycles: count },
        text,
      })),
    })),
  };
  return gzipSync(JSON.stringify(document)).toString("base64");
}

/** A real recording of a small C++ program, in base64. */
export function recording(name: "before" | "after"): string {
  return readFileSync(`../tests/data/benchmark/${name}.lntprof`).toString("base64");
}

interface Test {
  name: string;
  profile?: string;
  [metric: string]: unknown;
}

/** Returns the run's UUID. */
export async function submit(server: string, commit: string, tests: Test[], machine = "bench-1"): Promise<string> {
  const body = JSON.stringify({ format_version: "5", machine: { name: machine }, commit: { value: commit }, tests });
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`${server}/api/suites/nts/runs`, { method: "POST", headers, body });
  const answer = (await response.json()) as { uuid: string };
  assert.equal(response.status, 201, JSON.stringify(answer));
  return answer.uuid;
}
