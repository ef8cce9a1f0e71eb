import assert from "node:assert/strict";
import { test } from "node:test";
import { findDeploys } from "./deploys";

/** Each text has a mark for each bucket that the version is in. */
function deploysOf(versions: Record<string, string>): string[] {
  const series = Object.entries(versions).map(([version, marks]) => ({
    labels: { version },
    points: [...marks].flatMap((mark, time) => (mark === "#" ? { time, value: 1 } : [])),
  }));
  return findDeploys({ series }).map(({ time, version }) => `${version} at ${time}`);
}

test("a new version and a rollback are deploys", () => {
  assert.deepEqual(deploysOf({ v1: "#####     ###", v2: "   ########" }), ["v2 at 3", "v1 at 10"]);
});

test("an outage, a skipped profile and versions that were there from the start are not", () => {
  assert.deepEqual(deploysOf({ v1: "###      ###", v2: " ##      # #", "": "          ##" }), []);
});
