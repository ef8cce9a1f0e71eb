import assert from "node:assert/strict";
import { test } from "node:test";
import { expectText, Explorer } from "./explorer";
import { startServer } from "./processes";
import { encodeProfile } from "./upload";

const ODD_NAME = "<b>till</b>";
const CUT_GZIP = Uint8Array.from([0x1f, 0x8b, 8, 0, 0]);

/** As Datadog's profilers do. Returns the status. */
async function send(server: string, service: string, profile: Uint8Array): Promise<number> {
  const body = new FormData();
  body.append("event", new Blob([JSON.stringify({ tags_profiler: `service:${service}` })]), "event.json");
  body.append("cpu.pprof", new Blob([Buffer.from(profile)]), "cpu.pprof");
  return (await fetch(`${server}/profiling/v1/input`, { method: "POST", body })).status;
}

test("refusals and repairs are listed by service and reason, and the overview points to them", async (t) => {
  const server = await startServer(t);
  const explorer = await Explorer.open(t, `${server}/?page=uploads`);
  const { page } = explorer;
  await expectText(page.getByRole("main"), /No upload was refused or repaired/);

  // While nothing is stored, the refusals are what explains it.
  for (let i = 0; i < 2; i++) assert.equal(await send(server, ODD_NAME, CUT_GZIP), 422);
  await explorer.link("Overview").click();
  const till = page.getByRole("group", { name: ODD_NAME });
  await expectText(till, /^<b>till<\/b>\s+Refused: unreadable\s+datadog · 2 times.*gzip/s);

  const profile = encodeProfile({ "main;work": 2, "main;refund": -1 }, Math.floor(Date.now() / 1000) - 30);
  assert.equal(await send(server, "shop", profile), 200);
  await expectText(page.locator(".notice.error"), /Uploads of <b>till<\/b> were refused/);
  await explorer.link("See which").click();
  const list = page.getByRole("region", { name: "Refusals and repairs" });
  await expectText(list, /2 refusals and 1 repair.*till.*shop\s+Repaired: negative values\s+datadog · 1 time/s);
  await page.getByPlaceholder("Service or reason").fill("negative");
  await till.waitFor({ state: "detached" });
  await explorer.link("shop").click();
  await expectText(explorer.functionNames, /work/);
  assert.deepEqual(explorer.faults, []);
});
