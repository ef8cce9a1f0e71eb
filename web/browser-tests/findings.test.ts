import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, expectText, Explorer } from "./explorer";
import { hoursAgo, sendLeak, sendStep } from "./history";
import { startGuardedServer, startServer } from "./processes";

const ODD_FUNCTION = 'main.<b>parse"Refs';

async function metricsOf(server: string, token = ""): Promise<string> {
  return (await fetch(`${server}/metrics`, { headers: token ? { Authorization: `Bearer ${token}` } : {} })).text();
}

test("the overview leads to the comparison behind a change", async (t) => {
  const server = await startServer(t);
  await sendStep(server, { service: "shop" }, "main.parseRefs");
  await sendStep(server, { service: "till" }, "main.count", 2);
  const explorer = await Explorer.open(t, server);
  const { page } = explorer;
  const findings = page.getByRole("region", { name: "Findings" });
  const rise = findings.getByRole("article", { name: "Rise in main.parseRefs" });
  await expectText(rise, /main\.parseRefs in shop takes 0\.[34]\d* cores more \(\+[45]\d%\) since the deploy of v2 on/);
  await expectText(findings, /1 finding of the last 14 days.*needs 6 hours of history: till has 1 hour\./s);
  await rise.getByRole("img", { name: "Its share of the service over time" }).waitFor();

  await rise.getByRole("link", { name: "See the comparison" }).click();
  await expectText(page.locator(".finding.up").first(), /^main\.parseRefs/);
  assert.match(decodeURIComponent(page.url()), /query=[^&]*version="v2".*base=[^&]*version="v1"/);
  await page.goBack();

  await explorer.link("All findings").click();
  await explorer.button("Changes").click();
  await page.getByRole("figure", { name: "History of main.parseRefs" }).getByLabel("Deploy of v2").waitFor();
  await page.getByLabel("Service", { exact: true }).selectOption("till");
  await expectText(page.getByRole("main"), /for changes needs 6 hours of history, and this selection has 1 hour/);
  assert.deepEqual(explorer.faults, []);
});

test("a leak leads to its chart, processes, stack and line", async (t) => {
  const server = await startServer(t);
  await sendLeak(server, { service: "shop" });
  const explorer = await Explorer.open(t, `${server}/?from=now-24h`);
  const { page } = explorer;
  await expectText(page.getByRole("article"), /^Leak\s+main\.remember in shop leaks 6 MiB an hour per process/);
  await explorer.link("1 finding").click();
  await explorer.link("See the leak").click();
  await page.getByRole("figure", { name: "Growth of main.remember" }).waitFor();
  await expectText(page.getByRole("region", { name: "Processes" }), /pod=[ab]\s+\+6 MiB.*pod=[ab]\s+\+6 MiB/s);
  await expectText(page.locator(".guilty"), /^main\.remember.* shop\/sessions\.go:42$/);
  assert.doesNotMatch(await page.getByRole("main").innerText(), /main\.cache/);
  await explorer.link("See the comparison").click();
  await expectText(page.locator(".finding").first(), /^main\.remember/);
  assert.deepEqual(explorer.faults, []);
});

test("a finding is dismissed by the keys, leaves /metrics, and is no other tenant's", async (t) => {
  const { server, token } = await startGuardedServer(t);
  const blue = token("create", "ana", "--scope", "triage", "--tenant", "blue");
  const red = token("create", "bo", "--scope", "triage", "--tenant", "red");
  await sendStep(server, { service: "shop", headers: { Authorization: `Bearer ${blue}` } }, ODD_FUNCTION);
  const series =
    /^ingle_change_size\{tenant="blue",service_name="shop",.*function="main\.<b>parse\\"Refs".*id="(\w+)"/m;
  await eventually(async () => assert.match(await metricsOf(server, blue), series));
  const id = series.exec(await metricsOf(server, blue))![1];
  for (const other of [red, ""]) assert.doesNotMatch(await metricsOf(server, other), /parse|shop/);
  const asRed = { method: "PUT", headers: { Authorization: `Bearer ${red}` } };
  assert.equal((await fetch(`${server}/api/v1/findings/${id}/dismissal`, asRed)).status, 404);

  const explorer = await Explorer.open(t, `${server}/?tenant=blue&from=${hoursAgo(30)}&to=${hoursAgo(0)}`);
  const { page } = explorer;
  await page.getByLabel("Token").fill(blue);
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("article"), /main\.<b>parse"Refs in shop/);
  await page.locator(".tenant").waitFor();
  assert.ok((await page.locator(".header").boundingBox())!.height < 50, "the header is one line");

  await page.keyboard.press("j");
  await page.keyboard.press("x");
  await explorer.button("Bring back").waitFor();
  assert.doesNotMatch(await metricsOf(server, blue), series);
  await explorer.link("Findings").click();
  await expectText(page.getByRole("status"), /Nothing in the last 14 days needs a look/);
  await explorer.link("1 dismissed").click();
  await expectText(page.getByRole("article"), /Dismissed by ana/);
  await explorer.button("Bring back").click();
  await explorer.button("Dismiss").waitFor();
  assert.match(await metricsOf(server, blue), series);
  assert.deepEqual(explorer.faults, []);
});

test("the search can be switched off", async (t) => {
  const explorer = await Explorer.open(t, `${await startServer(t, "--findings", "off")}/?page=findings`);
  await expectText(explorer.page.getByRole("main"), /This server does not search by itself/);
});
