import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { expectText, Explorer } from "./explorer";
import { startServer } from "./processes";
import { upload } from "./upload";

const DAY = 86400;
const MARKUP = "<img src=x onerror='throw 1'>";
const YESTERDAY = {
  "run;serve;parse": 3,
  "run;serve;find;read": 2,
  "run;serve;write": 2,
  "run;serve;log": 2,
  "runtime.gcBgMarkWorker": 1,
};
// Each node has a fifth more traffic.
const TODAY = {
  "run;serve;parse": 7.2,
  "run;serve;locate;read": 2.4,
  "run;serve;write": 2.4,
  "run;serve;log": 2.4,
  [`run;serve;${MARKUP}`]: 1,
  "runtime.gcBgMarkWorker": 0.7,
};

async function openBill(t: TestContext, offset: string): Promise<Explorer> {
  const server = await startServer(t);
  for (const node of [1, 2, 3, 4]) {
    if (node <= 3) await upload(server, `shop{node=n${node}}`, YESTERDAY, DAY + 120);
    await upload(server, `shop{node=n${node}}`, TODAY, 120);
  }
  return Explorer.open(t, `${server}/?page=compare&service=shop&offset=${offset}`);
}

test("a comparison of two times opens with a bill that adds up, and leads to its functions", async (t) => {
  const explorer = await openBill(t, "1d");
  const bill = explorer.page.getByRole("region", { name: "Bill" });
  await expectText(bill.getByRole("heading"), /^CPU rose 114.7%, from 3.000 to 6.440 cores$/);
  const rows = await bill.getByRole("row").allInnerTexts();
  assert.deepEqual(
    rows.map((row) => row.replace(/\s+/g, " ").trim()),
    [
      "Replicas 3 to 4 +1.000 +33.3%",
      "Traffic +20.0% on each replica, estimated from what most functions did +0.800 +26.7%",
      "parse +100.0% for the same traffic +1.440 +48.0%",
      `${MARKUP} new +0.400 +13.4%`,
      "Garbage collection −41.7% for the same traffic −0.200 −6.7%",
      "Unexplained noise, and changes too small to name 0.000 0.0%",
      "In all cores +3.440 +114.7%",
    ],
  );

  await bill.getByRole("link", { name: /^parse/ }).click();
  await expectText(explorer.page.getByRole("region", { name: "Source" }).getByRole("heading"), /^parse$/);
  await explorer.button("Swap the sides").click();
  await expectText(bill.getByRole("heading"), /^CPU fell 53.4%, from 6.440 to 3.000 cores$/);
  assert.deepEqual(explorer.faults, []);
});

test("a time with no profiles is explained, and gets no graph", async (t) => {
  const explorer = await openBill(t, "7d");
  await expectText(explorer.page.getByRole("main"), /The base has no samples, and the target has 6.440 cores/);
  assert.equal(await explorer.page.getByRole("img", { name: "Differential flame graph" }).count(), 0);
  assert.deepEqual(explorer.faults, []);
});
