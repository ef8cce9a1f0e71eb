import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test, type TestContext } from "node:test";
import { expectText, Explorer } from "./explorer";
import { startGuardedServer } from "./processes";
import { recording, submit } from "./runs";
import { N1 } from "./shop";
import { encodeProfile } from "./upload";

async function openGuardedShop(t: TestContext, ...flags: string[]) {
  const { server, token } = await startGuardedServer(t, ...flags);
  const secrets = { ci: token("create", "ci", "--scope", "submit"), ana: token("create", "ana", "--scope", "triage") };
  const response = await fetch(`${server}/ingest?name=shop`, {
    method: "POST",
    headers: { Authorization: `Bearer ${secrets.ci}` },
    body: Buffer.from(encodeProfile(N1, Math.floor(Date.now() / 1000) - 30)),
  });
  assert.ok(response.ok);
  const explorer = await Explorer.open(t, `${server}/?service=shop`);
  async function signIn(secret: string) {
    await explorer.page.getByLabel("Token", { exact: true }).fill(secret);
    await explorer.page.keyboard.press("Enter");
  }
  return { server, explorer, page: explorer.page, secrets, token, signIn };
}

test("a closed server asks for a token, and then shows the link that was opened", async (t) => {
  const { server, explorer, page, secrets, signIn } = await openGuardedShop(t, "--anonymous-read", "off");
  await expectText(page.getByRole("main"), /only with a token/);
  await signIn("hunter2");
  await expectText(page.getByRole("alert"), /64 characters/);
  await signIn("0".repeat(64));
  await expectText(page.getByRole("alert"), /does not know that token/);
  await signIn(` ${secrets.ci} `);
  await expectText(explorer.functionNames, /main\.parse/);
  assert.match(String(await explorer.download(/^Folded/)), /main\.parse/);

  await submit(server, "c1", [{ name: "blur", profile: recording("before") }], "bench-1", secrets.ci);
  await page.goto(`${server}/?page=benchmarks&suite=nts&run=c1&test=blur`);
  const [download] = await Promise.all([page.waitForEvent("download"), explorer.button("Download").click()]);
  assert.equal((await readFile(await download.path())).toString("base64"), recording("before"));
  await explorer.drop("after.lntprof", Buffer.from(recording("after"), "base64"));
  await explorer.link("after.lntprof").waitFor();
  await expectText(page.getByRole("grid", { name: "Instructions" }), /loop/);

  await explorer.button("ci submit").click();
  await explorer.button("Sign out").click();
  await expectText(page.getByRole("main"), /only with a token/);
  assert.ok(!(await page.evaluate(() => JSON.stringify(localStorage))).includes(secrets.ci));
  assert.deepEqual(await page.context().cookies(), []);
  assert.ok(!explorer.requests.join().includes(secrets.ci));
  assert.deepEqual(explorer.faults, []);
});

test("a reader is asked for a token to pin, and is told if its scope is too low or it was revoked", async (t) => {
  const { explorer, page, secrets, token, signIn } = await openGuardedShop(t);
  async function pin() {
    await explorer.button("Share").click();
    await page.getByLabel("Name of the pin").fill("before-fix");
    await explorer.button("Pin").click();
  }
  await expectText(explorer.functionNames, /main\.parse/);
  assert.match(String(await explorer.download(/^Folded/)), /main\.parse/);
  await pin();
  await expectText(page.getByRole("dialog", { name: "Sign in" }), /needs a token with the scope triage/);
  await signIn(secrets.ci);
  await explorer.button("ci submit").waitFor();
  await explorer.button("Pin").click();
  await expectText(page.getByRole("alert"), /needs the scope triage, and the token "ci" has only submit/);

  await explorer.button("ci submit").click();
  await explorer.button("Use another token").click();
  await signIn(secrets.ana);
  await explorer.button("ana triage").waitFor();
  await pin();
  await expectText(page.getByRole("status"), /Pinned 1 profile/);

  token("revoke", "ana");
  // The next refresh of the live range finds that out.
  await expectText(page.getByRole("main"), /no longer works/);
  await explorer.button("Read without a token").click();
  await explorer.link("Overview").click();
  await explorer.link("before-fix").waitFor();
  await explorer.button("Sign in").waitFor();
  assert.deepEqual(explorer.faults, []);
});
