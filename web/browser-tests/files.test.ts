import assert from "node:assert/strict";
import { dirname } from "node:path";
import { test } from "node:test";
import { expectText, Explorer } from "./explorer";
import { convert, startServer, startViewer, writeTemporary } from "./processes";

const FOLDED = "main (app.py:6);work (app.py:2) 30\nmain (app.py:6);work (app.py:3) 10\n";
const SOURCE = 'def work():\n    print("<img src=x onerror=alert(1)>")\n    rest()\n\ndef main():\n    work()\n';

test("a dropped file gets the views, its source and downloads, and nothing is stored", async (t) => {
  const server = await startServer(t, "--source-dir", dirname(await writeTemporary(t, "app.py", SOURCE)));
  const explorer = await Explorer.open(t, server);
  await explorer.drop("notes.txt", "This is no profile.");
  await expectText(explorer.page.getByRole("alert"), /Could not open the file.*notes\.txt.*no format/s);

  await explorer.drop("app.folded", FOLDED);
  await explorer.button("work (app.py:2)").click();
  await expectText(explorer.panel, /saves at most\s+30 75\.0%.*print\("<img src=x/s);
  assert.equal(String(await explorer.download(/^Folded/)), FOLDED);

  await explorer.link("Overview").click();
  await expectText(explorer.page.locator("main"), /Waiting for profiles/);
  await explorer.page.goBack();
  await expectText(explorer.panel, /^work/);
  await explorer.page.reload();
  await expectText(explorer.page.locator("main"), /Drop the file here again/);
  assert.deepEqual(explorer.faults, []);
});

test("Back and Forward return to the file that was shown, while it is one of the last four", async (t) => {
  const explorer = await Explorer.open(t, await startServer(t));
  const main = explorer.page.locator("main");
  for (const number of [1, 2, 3, 4, 5]) {
    await explorer.drop(`${number}.folded`, `main;work${number} ${number}\n`);
    await explorer.button(`work${number}`).click();
    await expectText(explorer.panel, new RegExp(`^work${number}`));
  }
  for (const number of [5, 4, 3, 2]) {
    await expectText(explorer.panel, new RegExp(`^work${number}.*${number} 100`, "s"));
    await explorer.page.goBack();
    await expectText(main, new RegExp(`work${number}`));
    await explorer.page.goBack();
  }
  await expectText(main, /Drop the file here again/);
  await explorer.page.goForward();
  await expectText(main, /work2/);
  assert.deepEqual(explorer.faults, []);
});

test("ingle view shows a file with its source, and asks no other host", async (t) => {
  const folder = dirname(await writeTemporary(t, "app.py", SOURCE));
  const viewer = await startViewer(t, await writeTemporary(t, "app.folded", FOLDED), "--source-dir", folder);
  const explorer = await Explorer.open(t, viewer);
  await explorer.button("work (app.py:3)").click();
  await explorer.page.reload();
  await expectText(explorer.panel.locator(".hottest"), /^10\s+10\s+3\s+rest\(\)/);
  assert.match(String(await explorer.download(/^SVG/)), /<svg/);
  assert.deepEqual(
    explorer.requests.filter((url) => !url.startsWith(viewer) && !/^(data|blob):/.test(url)),
    [],
  );
  assert.deepEqual(explorer.faults, []);
});

test("an exported file has source if it was given any", async (t) => {
  const folder = dirname(await writeTemporary(t, "app.py", SOURCE));
  const explorer = await Explorer.open(t, await convert(t, Buffer.from(FOLDED), "app.html", "--source-dir", folder));
  await explorer.button("main (app.py:6)").click();
  await expectText(explorer.panel.locator(".hottest"), /^40\s+6\s+work\(\)/);
});

test("a name that is too long for the table keeps its end", async (t) => {
  const name = "org.example.shop.AbstractTransactionalOrderRepositoryFactory.create";
  const explorer = await Explorer.open(t, await convert(t, Buffer.from(`${name} 1\n`), "app.html"));
  await expectText(explorer.functionNames, /^…\w+Factory\.create$/);
  await explorer.page.setViewportSize({ width: 800, height: 800 });
  await expectText(explorer.functionNames, /^Abstract\w+\.create$/);
});
