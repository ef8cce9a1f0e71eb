import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, expectText, Explorer } from "./explorer";
import { startServer } from "./processes";
import { openShop } from "./shop";
import { upload } from "./upload";

test("the keys alone walk, zoom, search, hide and invert", async (t) => {
  const { explorer, page } = await openShop(t);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await explorer.canvas.waitFor();
  await press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight");
  await expectText(explorer.tooltip, /^main\.write\s+Total\s+2 s\s+20\.0%/);
  await press("ArrowUp", "Enter");
  await expectText(explorer.zoomedFrame, /^main\.handle$/);
  await press("i");
  await expectText(explorer.panel, /^main\.handle/);
  await press("Escape", "Escape");
  await explorer.zoomedFrame.waitFor({ state: "detached" });

  await press("/", "g", "c", "Enter");
  await expectText(explorer.tooltip, /^runtime\.gc/);
  await press("x");
  await expectText(page.locator(".matched"), /^No match$/);
  await press("/", "Escape", "v");
  await expectText(explorer.caption, /Callers are below/);
  await explorer.canvas.hover(await explorer.frameAt(1, 0.3));
  await expectText(explorer.tooltip, /^main\.parse\s+Total\s+6 s\s+60\.0%/);
  await explorer.button(/^Drop runtime\.gc/).click();
  await expectText(explorer.functionNames, /runtime\.gc/);
  await press("?");
  await expectText(page.getByRole("dialog"), /Walk the frames/);
  assert.deepEqual(explorer.faults, []);
});

test("the minimap chooses a slice, which the link keeps", async (t) => {
  const { explorer, page } = await openShop(t);
  const minimap = page.getByRole("img", { name: "Minimap" });
  const { width } = (await minimap.boundingBox())!;
  await minimap.dragTo(minimap, {
    sourcePosition: { x: width * 0.5, y: 9 },
    targetPosition: { x: width * 0.7, y: 9 },
    force: true,
  });
  await expectText(explorer.zoomedFrame, /^main\.handle$/);
  await page.reload();
  await explorer.canvas.hover(await explorer.frameAt(3, 0.45));
  await expectText(explorer.tooltip, /^main\.parse/);
  await explorer.canvas.hover(await explorer.frameAt(3, 0.55));
  await expectText(explorer.tooltip, /^main\.write/);
});

test("a frame that was too small for the first answer is found, zoomed to and linked", async (t) => {
  const server = await startServer(t);
  const many = Object.fromEntries(Array.from({ length: 9000 }, (_, index) => [`main.wide;main.f${index}`, 2]));
  const few = Object.fromEntries(
    Array.from({ length: 900 }, (_, index) => [`main.zone;main.g${index};main.needle`, 1]),
  );
  await upload(server, "shop", { ...many, ...few });
  const explorer = await Explorer.open(t, `${server}/?service=shop&search=needle`);
  await expectText(explorer.page.locator(".matched"), /^4\.8% matched$/);
  await explorer.canvas.click(await explorer.frameAt(1, 0.98));
  await eventually(async () => {
    await explorer.canvas.click(await explorer.frameAt(3, 0.5));
    assert.equal(await explorer.zoomedFrame.innerText(), "main.needle");
  });
  await explorer.page.reload();
  await expectText(explorer.zoomedFrame, /^main\.needle$/);
});

test("the sandwich and the call graph show who calls whom", async (t) => {
  const { explorer, page } = await openShop(t);
  await explorer.canvas.click({ ...(await explorer.frameAt(2, 0.4)), button: "right" });
  await explorer.button(/^Callers/).click();
  const callees = page.getByRole("img", { name: "Callees" });
  await callees.hover({ position: { x: (await callees.boundingBox())!.width * 0.9, y: 30 } });
  await expectText(explorer.tooltip, /^main\.write\s+Total\s+2 s\s+20\.0%/);
  await explorer.button("main.parse").click();
  await expectText(page.locator(".sandwich-name"), /^main\.parse$/);
  const callers = page.getByRole("img", { name: "Callers" });
  await eventually(async () => {
    await callers.hover({ position: { x: 20, y: (await callers.boundingBox())!.height - 30 } });
    assert.match(await explorer.tooltip.innerText(), /^main\.handle\s+Total\s+6 s/);
  });

  await explorer.button("Call graph").click();
  const graph = page.getByRole("group", { name: "Call graph" });
  await graph.getByRole("button", { name: "main.write" }).click();
  await expectText(explorer.section("Called from"), /main\.handle/);
  assert.deepEqual((await graph.locator(".call text").allTextContents()).sort(), ["20.0%", "20.0%", "60.0%", "80.0%"]);
  assert.deepEqual(explorer.faults, []);
});
