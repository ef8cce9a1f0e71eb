// The SVG and HTML files of `ingle convert`, opened from disk.
import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import type { BrowserContextOptions, Page } from "playwright-core";
import { eventually, expectText, Explorer } from "./explorer";
import { convert } from "./processes";
import { encodeProfile, type Stacks } from "./upload";

const SHOP = { "main.run;main.handle;main.parse": 6, "main.run;main.handle;main.write": 2, "main.run;runtime.gc": 2 };
const MARKUP = [
  "</script><script>throw new Error('ran')</script>",
  "<!--<script>",
  "]]></title><image href='x' onerror='throw 1'/>",
  `&lt "$&" {title} @icon <!-- @profile -->`,
  "解析 🔥 שלום",
];
const ODD = Object.fromEntries([...MARKUP, "bell\u0007\u001b[31m\uffff"].map((name) => [name, 1]));

async function open(
  t: TestContext,
  stacks: Stacks,
  name: string,
  flags: string[] = [],
  options?: BrowserContextOptions,
) {
  const explorer = await Explorer.open(t, await convert(t, encodeProfile(stacks, 1), name, ...flags), options);
  return { explorer, page: explorer.page };
}

function expectSelfContained({ requests, faults }: Explorer) {
  assert.deepEqual(faults, []);
  assert.deepEqual(
    requests.filter((url) => !/^data:|^file:.*\/shop\.(svg|html)(#|$)/.test(url)),
    [],
  );
}

const frame = (page: Page, name: string) => page.locator(".frame", { hasText: name }).locator("rect");
const svgCaption = async (page: Page) => (await page.locator(".caption").allTextContents()).join("\n");

function expectWidth(page: Page, name: string, share: number): Promise<void> {
  return eventually(async () => {
    const { width } = (await frame(page, name).boundingBox())!;
    const whole = 0.98 * page.viewportSize()!.width;
    assert.ok(Math.abs(width - share * whole) < 3, `${name} is ${width} pixels of ${whole}`);
  });
}

test("the SVG zooms, goes back, searches and fills any window", async (t) => {
  const { explorer, page } = await open(t, SHOP, "shop.svg");
  assert.match(await svgCaption(page), /^Width is CPU time: 10\.0 s in all/);
  await frame(page, "main.handle").hover();
  await expectText(explorer.tooltip, /main\.handle\s+Total\s+8 s\s+80\.0%\s+Self\s+0/);
  await frame(page, "main.handle").click();
  await expectWidth(page, "main.parse", 0.75);
  assert.equal(await frame(page, "runtime.gc").count(), 0);
  await frame(page, "main.write").click();
  await expectWidth(page, "main.write", 1);
  await page.goBack();
  await expectWidth(page, "main.write", 0.25);
  await explorer.button("Reset zoom Esc").click();
  await expectWidth(page, "main.write", 0.2);
  await page.setViewportSize({ width: 800, height: 600 });
  await expectWidth(page, "main.parse", 0.6);

  await page.keyboard.press("/");
  await page.keyboard.type("MAIN.H");
  await expectText(page.locator(".matched"), /^80\.0% matched$/);
  assert.deepEqual(await page.locator(".picked text").allTextContents(), ["main.handle"]);
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(".picked").count(), 0);
  expectSelfContained(explorer);
});

test("the SVG can be read with no script", async (t) => {
  const { page } = await open(t, SHOP, "shop.svg", [], { javaScriptEnabled: false });
  await expectWidth(page, "main.parse (6.00 s, 60.0%)", 0.6);
  assert.ok((await page.locator(".frame text").allTextContents()).includes("main.parse"));
  assert.equal(await page.locator("input").count(), 0);
});

test("names in the SVG stay text", async (t) => {
  const { explorer, page } = await open(t, ODD, "shop.svg");
  await page.locator(".live").waitFor();
  const titles = await page.locator(".frame title").allTextContents();
  for (const name of [...MARKUP, "bell\\x07\\x1b[31m\ufffd"]) assert.ok(titles.includes(`${name} (1 s, 16.7%)`), name);
  await frame(page, MARKUP[0]).hover({ position: { x: 2, y: 10 } });
  assert.equal(await explorer.tooltip.locator("strong").textContent(), MARKUP[0]);
  assert.equal(await page.locator("parsererror, image").count(), 0);
  expectSelfContained(explorer);
});

test("the HTML file zooms, searches, switches type and survives a reload", async (t) => {
  const { explorer, page } = await open(t, SHOP, "shop.html");
  await expectText(explorer.caption, /Width is CPU time\. /);
  await expectText(explorer.functionNames, /^main\.parse/);
  await explorer.canvas.click(await explorer.frameAt(2, 0.4));
  await expectText(explorer.zoomedFrame, /^main\.handle$/);
  await page.getByLabel("Type").selectOption({ label: "Samples" });
  await expectText(explorer.caption, /Width is samples/);
  await page.getByLabel("Search functions").fill("parse");

  await page.reload();
  await expectText(explorer.zoomedFrame, /^main\.handle$/);
  await expectText(page.locator(".matched"), /^60\.0% matched$/);
  await explorer.canvas.hover(await explorer.frameAt(3, 0.1));
  await expectText(explorer.tooltip, /main\.parse\s+Total\s+600\s+60\.0%/);
  assert.equal(await page.title(), "shop.pb · Samples · Ingle");
  expectSelfContained(explorer);
});

test("names in the HTML file stay text", async (t) => {
  const { explorer, page } = await open(t, ODD, "shop.html");
  // In a narrow window the table has the whole width, so that no name is shortened.
  await explorer.page.setViewportSize({ width: 800, height: 800 });
  await eventually(async () => {
    assert.deepEqual((await page.locator(".top-name button").allTextContents()).sort(), Object.keys(ODD).sort());
  });
  expectSelfContained(explorer);
});

test("both files say when their values are per operation", async (t) => {
  const { page } = await open(t, SHOP, "shop.svg", ["--work", "4000"]);
  assert.match(await svgCaption(page), /CPU time per operation: 2\.50 ms\/op, over 4,000 operations/);
  const { explorer } = await open(t, SHOP, "shop.html", ["--work", "4000"]);
  await expectText(explorer.caption, /CPU time per operation, over 4,000 operations/);
});
