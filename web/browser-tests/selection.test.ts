import assert from "node:assert/strict";
import { test } from "node:test";
import { expectText, Explorer } from "./explorer";
import { startServer } from "./processes";
import { N1, N2, openShop } from "./shop";
import { upload } from "./upload";

test("the selector completes names and values", async (t) => {
  const { explorer, page } = await openShop(t);
  const selector = page.getByRole("combobox", { name: "Selector" });
  const offers = page.getByRole("listbox").getByRole("option");
  await selector.click();
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type(", no");
  await expectText(offers, /^node\s+2 values$/);
  await page.keyboard.press("Tab");
  await expectText(offers, /^n1\s+1 process\nn2/);
  await offers.last().click();
  assert.equal(await selector.inputValue(), '{service_name="shop", node="n2"}');
  await page.keyboard.press("Enter");
  await expectText(explorer.functionNames, /^main\.write/);

  await selector.fill('{node=~"n("}');
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("alert").first(), /last view that loaded.*bad regular expression/s);
  await expectText(explorer.functionNames, /^main\.write/);
});

test("the calendar chooses local times", async (t) => {
  const { explorer, page } = await openShop(t, { timezoneId: "Asia/Tokyo" });
  const tokyo = (age: number) => new Date(Date.now() + (9 * 3600 - age) * 1000).toISOString().slice(0, 16);
  await explorer.button("Custom").click();
  await page.getByLabel("From", { exact: true }).fill(tokyo(600));
  await page.getByLabel("To", { exact: true }).fill(tokyo(120));
  await explorer.button("Apply").click();
  await expectText(explorer.caption, /1 profile from/);
  await expectText(explorer.functionNames, /^main\.parse/);
});

test("a new version is marked on the timeline, and a split names its lines", async (t) => {
  const server = await startServer(t);
  for (let age = 300; age > 0; age -= 10)
    await upload(server, `shop{version=${age > 150 ? "v1" : "v2"}}`, age > 150 ? N1 : N2, age);
  const explorer = await Explorer.open(t, `${server}/?service=shop`);
  await explorer.page.getByRole("img", { name: "Deploy of v2" }).waitFor();
  assert.equal(await explorer.page.getByRole("img", { name: /^Deploy/ }).count(), 1);
  await explorer.page.getByLabel("Split by").selectOption("version");
  await explorer.link("v2").click();
  await expectText(explorer.caption, /15 profiles/);
});

test("a pin keeps the selection, opens from the overview, and can be deleted", async (t) => {
  const { server, explorer, page } = await openShop(t);
  await explorer.narrow("node", "n1");
  await expectText(explorer.caption, /1 profile from/);
  await explorer.button("Share").click();
  await page.getByLabel("Name of the pin").fill("before-fix");
  await explorer.button("Pin").click();
  await expectText(page.getByRole("status"), /Pinned 1 profile/);

  await page.goto(server);
  await explorer.link("before-fix").click();
  await expectText(explorer.caption, /1 profile from/);
  await page.goBack();
  page.once("dialog", (dialog) => void dialog.accept());
  await explorer.button("Delete").click();
  await explorer.link("before-fix").waitFor({ state: "detached" });
});

test("one of the profiles behind a selection opens by itself", async (t) => {
  const { explorer, page } = await openShop(t);
  await explorer.button("Profiles").click();
  await expectText(page.locator(".profile-list tbody tr"), /node=n1\s+8 s\n.*node=n2\s+2 s/s);
  await page.locator(".profile-list a").last().click();
  await expectText(explorer.caption, /1 profile from/);
  await expectText(explorer.functionNames, /^main\.write/);
});

test("a figure keeps the name of its type until the next one has loaded", async (t) => {
  const { server, explorer, page } = await openShop(t);
  await page.route(/v1\/top.*alloc_space/, (route) => route.abort());
  await expectText(page.locator(".headline-group"), /^CPU time.*10 s in all/s);
  await page.evaluate((url) => {
    history.pushState(null, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
  }, `${server}/?service=shop&type=memory:alloc_space`);
  await expectText(explorer.page.locator(".top-panel"), /last view that loaded/);
  await expectText(page.locator(".headline-group"), /^CPU time.*10 s in all/s);
});

test("the arrows walk the frames after a click on a button", async (t) => {
  const { explorer, page } = await openShop(t);
  await explorer.button("Flame graph").click();
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await expectText(explorer.zoomedFrame, /^main\./);
});
