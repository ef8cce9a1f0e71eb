import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import type { Route } from "playwright-core";
import { eventually, expectText, Explorer } from "./explorer";
import { startServer, startViewer } from "./processes";
import { profileOf, recording, recordingPath, submit, type Line } from "./runs";

const MARKUP = "<img src=x onerror='throw 1'></script>";

const code = ({ page }: Explorer) => page.getByRole("region", { name: "Code" });
const marked = ({ page }: Explorer) => page.getByRole("row", { selected: true });
const names = ({ page }: Explorer, table: string) => page.getByRole("table", { name: table }).getByRole("link");

async function expectInSight(explorer: Explorer, rows: string): Promise<void> {
  const listing = explorer.page.getByRole("grid", { name: "Instructions" });
  await eventually(async () => {
    const frame = (await listing.boundingBox())!;
    const boxes = await Promise.all((await listing.locator(rows).all()).map((row) => row.boundingBox()));
    assert.ok(boxes.length > 0);
    assert.ok(boxes.every((box) => box && box.y >= frame.y && box.y + box.height <= frame.y + frame.height + 1));
  });
}

test("a C++ benchmark before and after an optimisation: the comparison lands on the changed loop", async (t) => {
  const server = await startServer(t);
  const steady = { name: "picture/load", execution_time: 0.5 };
  await submit(server, "by-columns", [
    { name: "picture/blur", execution_time: 2.3, profile: recording("before") },
    steady,
  ]);
  await submit(server, "by-rows", [{ name: "picture/blur", execution_time: 0.6, profile: recording("after") }, steady]);
  const explorer = await Explorer.open(t, server);
  const { page } = explorer;
  await expectText(page.locator("main"), /Waiting for profiles/);
  assert.ok(!explorer.requests.some((url) => url.includes("benchmarks.js")));

  await explorer.link("Benchmarks").click();
  await explorer.link("Compare with by-columns").click();
  await expectText(page.getByRole("row").nth(1), /^picture\/blur.* s → \d+ ms\s+−\d\d%/s);
  await explorer.link("picture/blur").click();
  await expectText(names(explorer, "Functions").first(), /column_means/);
  await expectText(code(explorer).getByRole("heading"), /^picture::column_means/);

  // The base's loop steps from row to row of the picture, 0x1000 bytes at a time, and has the hottest instruction.
  const loop = page.locator(".in-stop");
  await expectText(code(explorer).locator('[aria-current="true"]'), /^Loop at \w+\s+−\d\d%/);
  await expectText(loop.locator(":scope > :first-child"), /addq\s+\$0x1000,/);
  await expectText(loop.locator(".hottest"), /\d (m?s)/);
  await expectInSight(explorer, ".in-stop");
  assert.ok((await loop.count()) < 16);

  await page.keyboard.press("2");
  await eventually(async () => assert.equal(await page.locator(".flow-loop.current").count(), 2));
  await page.reload();
  await page.locator('.flow-block[aria-current="true"]').first().click();
  await expectInSight(explorer, ".in-stop .hottest");
  await explorer.button("Swap the sides").click();
  await expectText(code(explorer).locator('[aria-current="true"]'), /^Loop at \w+\s+\+\d+%/);
  assert.deepEqual(explorer.faults, []);
});

test("from no runs to one profile: counters, values, sorting, search, a download and Back", async (t) => {
  const server = await startServer(t);
  const explorer = await Explorer.open(t, `${server}/?page=benchmarks`);
  const { page } = explorer;
  await expectText(page.locator("main"), /No benchmark runs yet.*api\/suites\/nts\/runs/s);
  const blur = { name: "blur", profile: recording("before"), execution_time: [3, 1, 2] };
  const bare = { name: "bare", constructor: 7 };
  await submit(server, "c1", [blur, bare]);
  await explorer.link("c1").click();
  await expectText(page.getByRole("table"), /blur\s+2\s.*bare\s+no profile\s+7\s*$/s);

  await explorer.link("blur").click();
  await expectText(marked(explorer), /^[\d.]+%/);
  await page.keyboard.press("s");
  await expectText(marked(explorer), /^[\d.]+ m?s/);
  await explorer.button(/^Functions/).click();
  await expectText(names(explorer, "Functions"), /blur.*checksum.*column_means/s);
  await page.keyboard.press("/");
  await page.keyboard.type("CHECK");
  await page.keyboard.press("Enter");
  await expectText(code(explorer), /^picture::checksum.*imul/s);
  await page.reload();
  await expectText(code(explorer), /^picture::checksum.*\d ms/s);
  await page.goBack();
  await expectText(code(explorer), /^picture::column_means/);

  await page.getByLabel("Counter").selectOption("page-faults:u");
  await expectText(code(explorer), /^picture::blur/);
  const [download] = await Promise.all([page.waitForEvent("download"), explorer.button("Download").click()]);
  assert.equal((await readFile(await download.path())).toString("base64"), recording("before"));
  await page.keyboard.press("Escape");
  await expectText(names(explorer, "Tests"), /^blur$/);
  assert.deepEqual(explorer.faults, []);
});

test("100,000 instructions: hot spots, branches and a graph that is cut down", async (t) => {
  const server = await startServer(t);
  const lines = Array.from({ length: 100_000 }, (_, index): Line => {
    return index % 10 === 9 ? [`jne    ${(4 * (index - 9)).toString(16)} <long>`] : ["add    $0x1,%rax"];
  });
  lines[70_008] = ["imul   %rbx,%rax", 600];
  lines[20_003] = ["div    %rcx", 400];
  const run = await submit(server, "c1", [{ name: "long", profile: profileOf({ long: lines }) }]);
  const explorer = await Explorer.open(t, `${server}/?page=benchmarks&suite=nts&run=${run}&test=long`);
  const { page } = explorer;
  // Ten megabytes of JSON take their time on a busy machine.
  await page.getByRole("grid").waitFor({ timeout: 120_000 });
  await expectText(marked(explorer), /^60\.0%\s+445e0\s+imul/);
  await expectInSight(explorer, '[aria-selected="true"]');
  assert.ok((await code(explorer).getByRole("row").count()) < 100);

  await page.keyboard.press("ArrowDown");
  await expectText(marked(explorer), /jne\s+445c0/);
  await page.keyboard.press("Enter");
  await expectText(marked(explorer), /^\s*445c0\s.*loop 60\.0%/s);
  await page.goBack();
  await expectText(marked(explorer), /jne\s+445c0/);
  for (const spot of [/imul/, /^40\.0%.*div/s]) {
    await page.keyboard.press("h");
    await expectText(marked(explorer), spot);
  }
  await page.keyboard.press("End");
  await eventually(() => assert.match(page.url(), /row=99999/));
  await expectInSight(explorer, '[aria-selected="true"]');

  await explorer.button("Control flow").click();
  await expectText(code(explorer).getByRole("status"), /Too large to draw whole.*80 of 10,000 blocks, with 100%/);
  await explorer.button(/^Block at 13880/).press("Enter");
  await expectText(marked(explorer), /13880/);
  assert.deepEqual(explorer.faults, []);
});

test("addresses past 2^53 are exact, can be found, and functions can be paired by hand", async (t) => {
  const server = await startServer(t);
  const loop: Line[] = [["push   %rbx"], ["imul   %rbx,%rax", 9], ["jne    ffffffffffffff05 <f+0x4>", 1], ["ret"]];
  const start = 0xffffffffffffff01n;
  await submit(server, "c1", [{ name: "t", profile: profileOf({ f: [["ret", 1]], old: loop }, start) }]);
  await submit(server, "c2", [{ name: "t", profile: profileOf({ f: loop, old: [["ret", 1]] }, start) }]);
  const explorer = await Explorer.open(t, `${server}/?page=benchmarks&suite=nts&run=c2&test=t`);
  const { page } = explorer;
  await expectText(marked(explorer), /^90\.0%\s+ffffffffffffff05\s+imul.*loop 100%/s);
  await page.keyboard.press("f");
  await page.keyboard.type("0xffffffffffffff0d");
  await page.keyboard.press("Enter");
  await expectText(marked(explorer), /ffffffffffffff0d\s+ret/);
  await expectText(code(explorer), /1 of 1/);

  await page.goto(`${server}/?page=benchmarks&suite=nts&base=c1&run=c2&test=t&function=f`);
  await expectText(code(explorer), /3 added/);
  await explorer.button("Pair with").click();
  await page.getByLabel("Search the base").fill("ol");
  await page.keyboard.press("Enter");
  await expectText(code(explorer), /The instructions are the same/);
  await page.reload();
  await expectText(code(explorer), /The instructions are the same/);
  assert.deepEqual(explorer.faults, []);
});

test("LNT's files open on their instructions, under ingle view and when dropped", async (t) => {
  const viewer = await startViewer(t, recordingPath("before"), recordingPath("after"));
  const explorer = await Explorer.open(t, viewer);
  const { page } = explorer;
  await expectText(code(explorer), /^picture::column_means.*Loop at \w+\s+−\d\d%/s);
  await explorer.button("Swap the sides").click();
  await page.reload();
  await expectText(code(explorer), /^picture::column_means.*Loop at \w+\s+\+\d+%/s);
  await explorer.button("Sum").click();
  await explorer.canvas.waitFor();

  await page.goto(await startViewer(t, recordingPath("before"), "--type", "page-faults:u"));
  await expectText(code(explorer), /^picture::blur/);

  await page.goto(await startServer(t));
  await explorer.drop("before.lntprof", await readFile(recordingPath("before")));
  await expectText(code(explorer), /^picture::column_means.*addq\s+\$0x1000,/s);
  await explorer.link(/checksum/).click();
  await expectText(code(explorer), /^picture::checksum.*imul/s);
  assert.deepEqual(explorer.faults, []);
});

test("the routes for files say what is wrong with a request", async (t) => {
  const viewer = await startViewer(t, recordingPath("before"));
  async function refusal(query: string, body?: BodyInit): Promise<string> {
    const response = await fetch(`${viewer}/api/v1/lnt/code${query}`, {
      method: body === undefined ? "GET" : "POST",
      body,
    });
    return `${response.status} ${((await response.json()) as { error: { message: string } }).error.message}`;
  }
  const blob = Buffer.from(recording("before"), "base64");
  assert.match(await refusal("?run=2"), /^400 run: the files are numbered from 1 to 1/);
  assert.match(await refusal("", ""), /^400 there is no profile/);
  assert.match(await refusal("", "main;work 1\n"), /^422 the body: its format is folded/);
  assert.match(await refusal("", blob.subarray(0, 200)), /^422 the body: section/);
  assert.match(await refusal("?function=absent", blob), /^404 there is no function "absent"/);
});

test("names stay text, a late answer is dropped, and a failure is said", async (t) => {
  const server = await startServer(t);
  const profile = profileOf({
    [MARKUP]: [[`call   0 ${MARKUP}`, 9], ["ret"]],
    slow: [["jmp    1000 <a/b%2F#?>", 2]],
    "a/b%2F#?": [["ret", 1]],
  });
  const run = await submit(server, "<b>c1", [{ name: MARKUP, profile }], "<i>m");
  const explorer = await Explorer.open(t, `${server}/?page=benchmarks`, { viewport: { width: 400, height: 800 } });
  const { page } = explorer;
  await explorer.link("<b>c1").click();
  await names(explorer, "Tests").click();
  await expectText(marked(explorer), /call\s+0 <img src=x/);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

  const held = new Promise<Route>((resolve) => void page.route(/function=slow/, resolve));
  await explorer.link("slow").click();
  const late = await held;
  await explorer.link("a/b%2F#?").click();
  await expectText(code(explorer), /^a\/b%2F#\?/);
  await late.continue();
  await explorer.button("Control flow").click();
  await expectText(code(explorer), /^a\/b%2F#\?/);

  await page.unrouteAll();
  await explorer.link("slow").click();
  await explorer.button("Instructions").click();
  await marked(explorer).filter({ hasText: "jmp" }).dblclick();
  await expectText(code(explorer), /^a\/b%2F#\?/);

  await page.goto(`${server}/?page=benchmarks&suite=nts&run=${run}&test=absent`);
  await expectText(page.getByRole("alert"), /Could not load.*absent/s);
  await page.goto(`${server}/?page=benchmarks&suite=nts&run=${run}&test=${encodeURIComponent(MARKUP)}&counter=other`);
  await explorer.link("Try without the counter other").click();
  await expectText(marked(explorer), /call/);
  assert.deepEqual(explorer.faults, []);
});
