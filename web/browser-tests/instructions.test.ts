import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test, type TestContext } from "node:test";
import { expectText, Explorer } from "./explorer";
import { ingle, startServer, startViewer, writeTemporary } from "./processes";
import { encodeAddresses } from "./upload";

const SUM = "for (int y = 0; y < height; ++y) means[x] += pixels[y][x];";
const DIVISION = "for (int x = 0; x < width; ++x) means[x] /= height;";
const OPENED = `function=${encodeURIComponent("picture::column_means(int, int)")}`;

/** Builds the benchmark, and makes a profile of bare addresses in it: 3 s on the line of the sum and 1 s on the division's. */
async function buildBlur(t: TestContext) {
  const text = readFileSync("../tests/data/benchmark/blur.cc.txt", "utf8");
  const folder = dirname(await writeTemporary(t, "blur.cc", text));
  const run = (program: string, ...words: string[]) => String(execFileSync(program, words, { cwd: folder }));
  const buildId = "b1".repeat(20);
  run("g++", "-O1", "-g", "-no-pie", `-Wl,--build-id=0x${buildId}`, "blur.cc", "-o", "blur");
  const listing = run("objdump", "-d", "-l", "blur");
  const addressOf = (code: string) => {
    const line = text.split("\n").findIndex((each) => each.trim() === code) + 1;
    return new RegExp(`blur\\.cc:${line}\\b.*\\n\\s+(\\w+):`).exec(listing)![1];
  };
  const [sum, division] = [addressOf(SUM), addressOf(DIVISION)];
  const samples = new Map([sum, division].map((address, index) => [parseInt(address, 16), index === 0 ? 3 : 1]));
  const profile = encodeAddresses(
    { name: "blur", buildId, start: 0x400000 },
    samples,
    Math.floor(Date.now() / 1000) - 30,
  );
  return { folder, binary: join(folder, "blur"), profile, sum, division };
}

const marked = (explorer: Explorer) => explorer.section("Instructions").getByRole("row", { selected: true });

test("the panel of a file's function has its instructions among its source lines", async (t) => {
  const { folder, binary, profile, sum, division } = await buildBlur(t);
  const file = await writeTemporary(t, "blur.pb", profile);
  const viewer = await startViewer(t, file, "--binary", binary, "--source-dir", folder);
  const explorer = await Explorer.open(t, `${viewer}/#${OPENED}`);
  const section = explorer.section("Instructions");
  await expectText(marked(explorer), new RegExp(`^3 s\\s+${sum}\\s`));
  const above = section.locator('[role="row"]:has(+ [aria-selected="true"])');
  await expectText(above, /\+= pixels\[y\]\[x\];\s+blur\.cc:27$/);

  await marked(explorer).click();
  await explorer.page.keyboard.press("h");
  await section.getByRole("button", { name: "Percent" }).click();
  await expectText(marked(explorer), new RegExp(`^25\\.0%\\s+${division}\\s`));
  await explorer.page.reload();
  await expectText(marked(explorer), new RegExp(`^25\\.0%\\s+${division}\\s`));
  await expectText(above, /\/= height;\s+blur\.cc:30$/);
  assert.deepEqual(explorer.faults, []);
});

test("the panel says that a binary is missing, and has the instructions once it is uploaded", async (t) => {
  const { binary, profile, sum } = await buildBlur(t);
  const server = await startServer(t);
  const response = await fetch(`${server}/ingest?name=blur`, { method: "POST", body: Buffer.from(profile) });
  assert.ok(response.ok);
  const explorer = await Explorer.open(t, `${server}/?service=blur`);
  await explorer.functionNames.first().click();
  await expectText(
    explorer.section("Instructions"),
    /No file is known with the build id of blur.*ingle binary upload/s,
  );

  await explorer.drop("blur.pb", profile);
  await explorer.link("blur.pb").waitFor();
  await explorer.functionNames.first().click();
  await expectText(explorer.section("Instructions"), /run ingle view FILE --binary/);

  ingle("binary", "upload", binary, "--server", server);
  await explorer.page.goto(`${server}/?service=blur&${OPENED}`);
  await expectText(marked(explorer), new RegExp(`^3 s\\s+${sum}\\s`));
  await expectText(explorer.section("Instructions"), /blur\.cc:27/);

  ingle(
    "push",
    await writeTemporary(t, "blur.pb", profile),
    "--binary",
    binary,
    "--service",
    "named",
    "--server",
    server,
  );
  await explorer.page.goto(`${server}/?service=named&${OPENED}`);
  await expectText(explorer.section("Instructions"), /no longer has this function's addresses/);
  assert.deepEqual(explorer.faults, []);
});
