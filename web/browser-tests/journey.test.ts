// A team reviews the example, which runs on five nodes and is scraped by the real server.
import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test, type TestContext } from "node:test";
import type { Timeline } from "../src/data/answers";
import { eventually, expectText, Explorer } from "./explorer";
import { startExample, startServer, writeTemporary } from "./processes";

const NODES = ["n1", "n2", "n3", "n4", "n5"];
const ODD_NODE = "n3";

async function startFleet(t: TestContext): Promise<string> {
  const targets = await Promise.all(
    NODES.map(async (node) => {
      const url = await startExample(t, "v1", "-rate", "40", ...(node === ODD_NODE ? ["-tags", "56000"] : []));
      return { targets: [new URL(url).host], labels: { node } };
    }),
  );
  const job = {
    job_name: "refserver",
    scrape_interval: "3s",
    static_configs: targets,
    metrics: { requests: "refserver_requests_total" },
  };
  const config = await writeTemporary(t, "ingle.yaml", JSON.stringify({ scrape_configs: [job] }));
  const server = await startServer(t, "--config", config, "--source-dir", resolve("../examples/refserver"));
  for (const type of ["cpu", "alloc_space"]) {
    await eventually(async () => {
      const answer = (await (await fetch(`${server}/api/v1/timeline?type=${type}`)).json()) as Timeline;
      assert.ok(answer.processes === NODES.length && answer.profiles >= 3 * NODES.length);
    });
  }
  return server;
}

test("the review of a service, from its overview to the allocating line", async (t) => {
  const explorer = await Explorer.open(t, await startFleet(t), { viewport: { width: 1440, height: 900 } });
  const { page, panel } = explorer;

  await t.test("read the graph", async () => {
    await expectText(page.locator(".service-line"), /refserver\s+5 processes\s+[\d.]+ cores?\s+[\d.]+ [KMG]iB/);
    await explorer.link(/^refserver/).click();
    await expectText(explorer.caption, /Width is CPU time, summed over \d+ profiles from 5 processes.*not time/);
  });

  await t.test("find the widest handler", async () => {
    await explorer.button("Shape").click();
    await explorer.button(/^Fold frameworks/).click();
    await page.getByLabel("Search functions").fill("main.handle");
    await explorer.button("Total").click();
    await expectText(explorer.functionNames, /^main\.handleBranches\n/);
    await explorer.button("main.handleTags").click();
    await expectText(panel, /Removing it saves at most\s+[\d.]+ cores/);
  });

  await t.test("ask whether it is called a lot", async () => {
    await explorer.section("History").getByLabel("Metric").selectOption("requests");
    await expectText(explorer.section("History"), /\d\/s/);
  });

  await t.test("isolate the odd node", async () => {
    const first = explorer.section("Breakdown").getByRole("link").first();
    await expectText(first, /^n3\s+unusually high\s+\d+ profiles?/);
    await first.click();
    await expectText(explorer.caption, /from 1 process\./);
  });

  await t.test("read garbage collection over time", async () => {
    await explorer.link(/^Garbage collection/).click();
    await expectText(panel, /^Garbage collection.*In each minute\s+[\d.]+ m?s/s);
    await panel.locator(".filled .curve").waitFor({ state: "attached" });
  });

  await t.test("reach the allocating line", async () => {
    await explorer
      .section("Allocation sites")
      .getByRole("link", { name: /^main\.parseRefs/ })
      .click();
    await expectText(explorer.caption, /allocated memory/);
    await expectText(
      panel.locator(".source"),
      /v1\/parse\.go.*[\d.]+ [KMG]iB\s+[\d.]+ [KMG]iB\s+\d+\s+refs = append\(/s,
    );
  });

  await t.test("reopen the link", async () => {
    await explorer.button("Share").click();
    await explorer.button(/^Copy a link/).click();
    await explorer.button(/^Copied/).waitFor();
    const link = await page.evaluate(() => navigator.clipboard.readText());
    assert.match(link, /from=\d+&to=\d+/);
    const other = await Explorer.open(t, link);
    await expectText(other.panel.locator(".source"), /refs = append\(/);
    await expectText(other.caption, /allocated memory.*from 1 process\./);
    assert.deepEqual([...explorer.faults, ...other.faults], []);
  });
});
