import assert from "node:assert/strict";
import { resolve } from "node:path";
import { test, type TestContext } from "node:test";
import { eventually, expectText, Explorer } from "./explorer";
import { diff, pin, startExample, startServer, writeTemporary } from "./processes";
import { encodeProfile, upload, type Stacks } from "./upload";

const MARKUP = "<img src=x onerror='throw 1'></script>";
const BEFORE = { "run;serve;parse": 4, "run;serve;find;read": 2, "run;serve;fmt.Sprintf": 2 };
const AFTER = { "run;trace;serve;parse": 1, "run;trace;serve;locate;read": 2, [`run;trace;serve;${MARKUP}`]: 9 };

const findings = ({ page }: Explorer) => page.locator(".finding");
const matches = ({ page }: Explorer) => page.locator(".match");

/** The fleet of ./dev run, with more requests. */
async function startVersions(t: TestContext): Promise<string> {
  const targets = await Promise.all(
    [1, 2, 3, 4, 5, 6].map(async (node) => {
      const version = node <= 3 ? "v1" : "v2";
      const url = await startExample(t, version, "-rate", "60", ...(node === 3 ? ["-tags", "56000"] : []));
      return { targets: [new URL(url).host], labels: { node: `n${node}`, version } };
    }),
  );
  const job = { job_name: "refserver", scrape_interval: "3s", static_configs: targets };
  const config = await writeTemporary(t, "ingle.yaml", JSON.stringify({ scrape_configs: [job] }));
  const server = await startServer(t, "--config", config, "--source-dir", resolve("../examples/refserver"));
  // Only now and then is one of the renamed function's allocations sampled.
  const query = new URLSearchParams({ type: "alloc_space", function: "writeRefPacket" });
  await eventually(async () => {
    const answer = (await (await fetch(`${server}/api/v1/timeline?${query}`)).json()) as Record<string, number>;
    assert.ok(answer.processes === 6 && answer.profiles >= 24 && answer.total > 0);
  });
  return server;
}

test("the example's two versions: the savings, the rename and the middleware", async (t) => {
  const explorer = await Explorer.open(t, `${await startVersions(t)}/?service=refserver&type=alloc_space`);
  const { page } = explorer;
  await explorer.link("Compare").click();
  await expectText(findings(explorer).first(), /^main\.parse(Refs|Line)\s+−[\d.]+ MiB\/s/);
  assert.match(await page.getByLabel("Selector of the base").inputValue(), /version="v1"/);
  await expectText(page.getByRole("region", { name: "Findings" }), /left out here: node=n3 of the base/);
  await expectText(matches(explorer), /renamed\s+main\.advertiseRef → main\.writeRefPacket/);
  await expectText(matches(explorer), /inserted\s+main\.recovery\.handle/);

  await findings(explorer)
    .filter({ hasText: /^main\.parseRefs/ })
    .click();
  const source = page.getByRole("region", { name: "Source" });
  await expectText(
    source.getByRole("row").filter({ hasText: "append(refs" }),
    /MiB\/s.*append\(refs, ref\).*visit\(ref\)/s,
  );
  assert.deepEqual(explorer.faults, []);
});

test("beside an odd node, the change in work and what it gave are both of all nodes", async (t) => {
  const server = await startServer(t);
  const send = async (node: number, version: string, stacks: Stacks, requests: number) => {
    const query = new URLSearchParams({ name: `shop{node=n${node},version=${version}}`, requests: String(requests) });
    const body = Buffer.from(encodeProfile(stacks, Math.floor(Date.now() / 1000) - 60));
    assert.ok((await fetch(`${server}/ingest?${query}`, { method: "POST", body })).ok);
  };
  for (const node of [1, 2, 3]) await send(node, "v1", { "run;parse": 5, "run;write": 5 }, 100);
  await send(4, "v1", { "run;parse": 45, "run;write": 5 }, 500);
  for (const node of [5, 6, 7]) await send(node, "v2", { "run;parse": 5, "run;write": 5 }, 100);

  const explorer = await Explorer.open(t, `${server}/?service=shop&page=compare&scale=rate`);
  await expectText(
    explorer.page.getByRole("region", { name: "Findings" }),
    /left out here: node=n4.*In all, the work .* changed by −50%\. That gave −1(\.0+)? core/s,
  );
});

async function deploy(t: TestContext): Promise<string> {
  const server = await startServer(t);
  await upload(server, "shop{version=v9}", BEFORE, 600);
  await upload(server, "shop{version=v10}", AFTER, 60);
  return server;
}

test("a deploy does not split a handler, unless the stored names are asked for", async (t) => {
  const explorer = await Explorer.open(t, `${await deploy(t)}/?service=shop&sort=name`);
  await expectText(explorer.functionNames, /fmt.Sprintf\nlocate\nparse\nread\nrun\nserve$/);
  await explorer.button("2 matched").click();
  await expectText(matches(explorer), /find → locate/);
  await explorer.button("Show the names as they are stored").click();
  await expectText(explorer.functionNames, /find\n.*locate\n.*trace$/s);
});

test("a comparison can be overridden, swapped, seen side by side and saved", async (t) => {
  const explorer = await Explorer.open(t, `${await deploy(t)}/?page=compare&service=shop`);
  const { page } = explorer;
  await expectText(findings(explorer), /^<img src=x.*\+0.9 cores.*new.*parse\s+−0.3 cores.*−75%/s);
  await page.getByRole("img", { name: "Differential flame graph" }).hover(await explorer.frameAt(3, 0.5));
  await expectText(explorer.tooltip, /fmt.Sprintf.*Total\s+0.2 cores\s+0\s+gone/s);

  await matches(explorer).getByRole("link", { name: "Keep apart" }).click();
  await expectText(matches(explorer), /^(?!.*→)/s);
  await page.goBack();
  await expectText(matches(explorer), /find → locate/);
  await explorer.button("Swap the sides").click();
  await expectText(matches(explorer), /removed\s+trace.*locate → find/s);
  await explorer.button("Side by side").click();
  await page.getByRole("img", { name: "Flame graph of the base" }).waitFor();
  assert.match(String(await explorer.download(/^Findings for a pull request/)), /\| renamed \| locate -\\> find/);

  await page.getByLabel("Selector of the base").fill('{version="v0"}');
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("alert"), /The base has no samples/);
  assert.equal(await findings(explorer).count(), 0);
  assert.deepEqual(explorer.faults, []);
});

test("both sides can start at a function that was renamed", async (t) => {
  const explorer = await Explorer.open(t, `${await deploy(t)}/?page=compare&service=shop`);
  const { page } = explorer;
  await expectText(matches(explorer), /find → locate/);
  await page.getByRole("img", { name: "Differential flame graph" }).hover(await explorer.frameAt(3, 0.65));
  await expectText(explorer.tooltip, /^locate/);
  await page.keyboard.press("c");
  await page.waitForURL(/root=locate&root=find/);
  await page.reload();
  await expectText(page.locator(".total"), /0.2 cores → 0.2 cores/);
  assert.deepEqual(explorer.faults, []);
});

test("a pin keeps its own time on either side", async (t) => {
  const server = await startServer(t);
  await upload(server, "shop{version=v1}", BEFORE, 7200);
  await upload(server, "shop{version=v2}", AFTER, 60);
  pin(server, "old", '{version="v1"}', "--from", "now-3h", "--to", "now-1h");
  pin(server, "new", '{version="v2"}', "--from", "now-10m");
  const explorer = await Explorer.open(t, `${server}/?query=pin:old&page=compare`);
  await expectText(matches(explorer), /find → locate/);
  await explorer.button("Swap the sides").click();
  await expectText(matches(explorer), /locate → find/);
  await explorer.button("Base").click();
  await explorer.button(/new pin$/).click();
  await explorer.button("Swap the sides").click();
  await expectText(matches(explorer), /find → locate/);
  assert.equal(await explorer.page.getByLabel("Selector of the target").inputValue(), "pin:new");

  await explorer.button("Keys").click();
  await expectText(explorer.page.getByRole("dialog"), /Difference, side by side.*Start both sides at it/s);
  assert.deepEqual(explorer.faults, []);
});

test("files are compared on the page, whatever type it had before", async (t) => {
  const explorer = await Explorer.open(t, `${await startServer(t)}/?page=compare&type=inuse_space`);
  await expectText(explorer.page.getByRole("main"), /Choose two sides/);
  await explorer.drop("old.pb", encodeProfile(BEFORE, 1));
  await explorer.button(/^old.pb/).waitFor();
  await explorer.drop("new.pb", encodeProfile(AFTER, 1));
  await expectText(findings(explorer).first(), /^<img src=x.*\+75.0%/s);
  await explorer.page.getByLabel("Scale").selectOption("work");
  await expectText(explorer.page.getByRole("alert"), /needs to know how much work/);
  await explorer.page.getByLabel("Units of work").fill("10,20");
  await explorer.page.keyboard.press("Enter");
  await expectText(findings(explorer), /Calls \+.* cost per call/);
});

test("an exported comparison needs no server", async (t) => {
  const sides = [BEFORE, AFTER].map((stacks) => encodeProfile(stacks, 1));
  const explorer = await Explorer.open(t, await diff(t, sides, "diff.html", "--scale", "raw"));
  await expectText(findings(explorer).first(), /^<img src=x.*\+9 s/s);
  await expectText(matches(explorer), /find → locate/);
  assert.equal(await explorer.page.title(), "v2.pb against v1.pb · Ingle");

  await explorer.page.goto(await diff(t, sides, "diff.svg", "--scale", "raw"));
  await explorer.page.locator(".frame.down4", { hasText: "fmt.Sprintf" }).locator("text").hover();
  await expectText(explorer.tooltip, /Total\s+2 s\s+0\s+gone/);
  assert.deepEqual(explorer.faults, []);
  assert.deepEqual(
    explorer.requests.filter((url) => !/^(data|file):/.test(url)),
    [],
  );
});
