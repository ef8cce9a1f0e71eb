// The tests share one browser. Each has a server of its own.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import type { Route } from "playwright-core";
import { eventually, expectText, Explorer } from "./explorer";
import { startExample, startServer } from "./processes";
import { N1, N2, openShop } from "./shop";
import { upload } from "./upload";

test("an empty server says that it waits, shows a failing target, and fills by itself", async (t) => {
  // The example answers 404 below this path.
  const target = `${await startExample(t, "v2")}/nothing-here`;
  const server = await startServer(t, "--scrape", `broken=${target}`, "--scrape-interval", "2s");
  const explorer = await Explorer.open(t, server);
  await expectText(explorer.page.locator("main"), /Waiting for profiles.*broken.*404.*ingle serve --scrape/s);
  await upload(server, "shop", N1);
  await explorer.link(/^shop/).click();
  await expectText(explorer.caption, /1 profile from 1 process/);
  await explorer.link("Targets").click();
  await expectText(explorer.page.locator("main"), /1 target, 1 failing.*broken.*404/s);
});

test("the overview ranks the services, and leads to their functions", async (t) => {
  const server = await startServer(t);
  await upload(server, "billing", N2);
  await upload(server, "shop", N1);
  const explorer = await Explorer.open(t, server);
  await expectText(
    explorer.page.locator("main"),
    /1 core.*shop.*0\.8 cores.*75\.0%\s+main\.parse.*billing.*0\.2 cores/s,
  );
  assert.equal(await explorer.page.getByRole("img", { name: "Sparkline" }).count(), 2);
  await explorer.link(/main\.parse$/).click();
  await expectText(explorer.panel, /main\.parse.*saves at most\s+0\.6 cores 75\.0%/s);

  await explorer.page.goto(`${server}/?page=explore`);
  await explorer.page.waitForURL(/service=billing/);
});

test("a zoom survives Back, a reload and new data, and Escape undoes it", async (t) => {
  const { server, explorer, page } = await openShop(t);
  await explorer.canvas.hover(await explorer.frameAt(2, 0.4));
  await expectText(explorer.tooltip, /main\.handle\s+Total\s+8 s\s+80\.0%\s+[\d.]+ cores/);
  await explorer.canvas.click(await explorer.frameAt(2, 0.4));
  await expectText(explorer.zoomedFrame, /^main\.handle$/);
  await explorer.canvas.click(await explorer.frameAt(3, 0.9));
  await expectText(explorer.zoomedFrame, /^main\.write$/);

  await page.goBack();
  await expectText(explorer.zoomedFrame, /^main\.handle$/);
  await page.reload();
  await expectText(explorer.zoomedFrame, /^main\.handle$/);
  await upload(server, "shop{node=n3}", { "main.run;main.accept": 5 });
  await expectText(explorer.caption, /3 profiles/);
  await expectText(explorer.zoomedFrame, /^main\.handle$/);

  await page.getByRole("navigation", { name: "Zoom" }).getByText("main.run").click();
  await expectText(explorer.zoomedFrame, /^main\.run$/);
  await page.keyboard.press("Escape");
  await explorer.zoomedFrame.waitFor({ state: "detached" });
  assert.deepEqual(explorer.faults, []);
});

test("the table sorts, and it and the search pick out frames", async (t) => {
  const { explorer, page } = await openShop(t);
  await expectText(explorer.functionNames, /^main\.parse/);
  await explorer.button("Total").click();
  await expectText(explorer.functionNames, /^main\.run\nmain\.handle/);

  const plain = await explorer.colourAt(3, 0.5);
  await explorer.button("main.write").hover();
  await eventually(async () => assert.notEqual(await explorer.colourAt(3, 0.5), plain));
  assert.notEqual(await explorer.colourAt(3, 0.78), await explorer.colourAt(3, 0.5));
  await page.getByLabel("Group by").selectOption("package");
  await expectText(explorer.functionNames, /^main\nruntime$/);
  await explorer.button("runtime").click();
  await expectText(explorer.functionNames, /^runtime\.gc$/);
  await page.goBack();
  await page.goBack();

  await page.keyboard.press("/");
  await page.keyboard.type("PARSE");
  await expectText(page.locator(".matched"), /^60\.0% matched$/);
  await expectText(explorer.functionNames, /^main\.parse$/);
});

test("dragging on the timeline narrows the range, and the download follows", async (t) => {
  const { explorer, page } = await openShop(t);
  const chart = page.getByRole("figure", { name: "Timeline" });
  const { width } = (await chart.boundingBox())!;
  await chart.dragTo(chart, { sourcePosition: { x: width * 0.8, y: 40 }, targetPosition: { x: width - 5, y: 40 } });
  await page.waitForURL(/from=\d+&to=\d+/);
  await expectText(explorer.caption, /1 profile from/);

  const profile = gunzipSync(await explorer.download(/^pprof/));
  assert.ok(profile.includes("main.write") && !profile.includes("main.parse"));
  assert.match(String(await explorer.download(/^SVG/)), /<svg.*main\.write/s);
  assert.match(String(await explorer.download(/^HTML/)), /<script id="profile".*main\.write/s);

  await explorer.button("15m").click();
  await expectText(explorer.caption, /2 profiles/);
});

test("a failure keeps the last view, and a slow answer does not replace a newer one", async (t) => {
  const { explorer, page } = await openShop(t);
  const flameGraphOfN1 = /flamegraph.*n1/;
  await page.route(flameGraphOfN1, (route) => route.abort());
  await explorer.narrow("node", "n1");
  await expectText(page.getByRole("alert"), /cannot be reached/);
  await expectText(explorer.caption, /2 profiles/);

  const held = new Promise<Route>((resolve) => void page.route(flameGraphOfN1, resolve));
  await explorer.button("1h").click();
  const slowRequest = await held;
  await explorer.narrow("node", "n2");
  await expectText(explorer.functionNames, /^main\.write/);
  await slowRequest.continue();
  await eventually(() => assert.match(slowRequest.request().failure()?.errorText ?? "", /ABORTED/));
  await expectText(explorer.functionNames, /^main\.write/);
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("a request that hangs ends in a message", async (t) => {
  const { explorer, page } = await openShop(t);
  await page.clock.install();
  const held = new Promise<Route>((resolve) => void page.route(/flamegraph.*n1/, resolve));
  await explorer.narrow("node", "n1");
  await held;
  await page.clock.fastForward("02:01");
  await expectText(page.getByRole("alert"), /did not answer within 120 seconds/);
  await expectText(explorer.caption, /2 profiles/);
});

test("a link with a mistake or without data says so", async (t) => {
  const { server, explorer, page } = await openShop(t);
  await page.goto(`${server}/?service=shop&from=last-tuesday`);
  await expectText(page.getByRole("alert"), /Could not load.*last-tuesday/s);
  await page.goto(`${server}/?query={node=n9}`);
  await expectText(page.getByRole("alert"), /bad selector at character 7/);
  await page.goto(`${server}/?service=shop&where.node=n9`);
  await explorer.link("Clear the label filters").click();
  await expectText(explorer.caption, /2 profiles/);
});

test("names and labels stay text, and a long table stays small", async (t) => {
  const server = await startServer(t);
  const markup = '<img src="x" onerror="alert(1)">';
  const label = String.raw`<b>"a\b"</b>`;
  const many = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`main.f${index}`, 1]));
  await upload(server, `shop{node=${label}}`, { [markup]: 9000, "main.negative": -10, ...many });
  await upload(server, "shop{node=n2}", N2);
  const explorer = await Explorer.open(t, `${server}/?service=shop&split=node`);
  await explorer.narrow("node", label);
  await expectText(explorer.caption, /1 profile from/);

  await explorer.canvas.hover(await explorer.frameAt(1, 0.1));
  await expectText(explorer.tooltip, /^<img src="x"/);
  assert.equal(await explorer.page.locator("main img").count(), 0);
  await explorer.page.getByRole("table", { name: "Top" }).evaluate((table) => table.scrollTo(0, 1e9));
  await expectText(explorer.functionNames, /main\.negative$/);
  assert.ok((await explorer.functionNames.count()) < 100);
  await explorer.canvas.click(await explorer.frameAt(1, 0.1));
  await explorer.link("Details").click();
  await expectText(explorer.section("Breakdown"), /<b>"a\\b"<\/b>/);
  await explorer.button("Call graph").click();
  await explorer.button(markup).waitFor();
  assert.equal(await explorer.page.locator("main img").count(), 0);
  assert.deepEqual(explorer.faults, []);
});

test("a narrow, dense, dark screen gets a sharp graph and no sideways scrolling", async (t) => {
  const { explorer, page } = await openShop(t, {
    viewport: { width: 380, height: 700 },
    deviceScaleFactor: 2,
    colorScheme: "dark",
  });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  assert.equal(await explorer.canvas.evaluate((canvas: HTMLCanvasElement) => canvas.width / canvas.clientWidth), 2);
  const dark = await explorer.colourAt(1, 0.9);
  await page.emulateMedia({ colorScheme: "light" });
  await eventually(async () => assert.notEqual(await explorer.colourAt(1, 0.9), dark));
  await explorer.button("Light or dark").click();
  await page.reload();
  await eventually(async () => assert.equal(await explorer.colourAt(1, 0.9), dark));
});
