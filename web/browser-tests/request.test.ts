import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import { expectText, Explorer } from "./explorer";
import { startServer } from "./processes";
import { upload } from "./upload";

const TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
const SPAN = "00f067aa0ba902b7";
const OTHER = `|trace_id=${"7".repeat(32)}|span_id=${"7".repeat(16)}`;
const AGE = 3 * 3600;

/** The request passed through two services three hours ago, among other work. */
async function serverWithRequest(t: TestContext): Promise<string> {
  const server = await startServer(t);
  await upload(server, "shop", { [`main;other${OTHER}`]: 2 }, 30);
  await upload(server, "shop", { [`main;render|trace_id=${TRACE}|span_id=${SPAN}`]: 0.09, "main;other": 5 }, AGE);
  await upload(server, "pay", { [`serve;charge|trace_id=${TRACE}`]: 0.03, [`serve;other${OTHER}`]: 4 }, AGE + 4);
  return server;
}

const noticeOf = ({ page }: Explorer) => page.getByRole("region", { name: "Request" });

test("a link to a trace opens its samples in all services, and says what they cannot tell", async (t) => {
  const server = await serverWithRequest(t);
  const explorer = await Explorer.open(t, server);
  const { page } = explorer;
  await page.goto(`${server}/?trace_id=${TRACE.toUpperCase()}`);
  await expectText(noticeOf(explorer), /only 12 samples, in 2 services.*CPU time leaves out waiting.*shop\s+90 ms/s);
  await expectText(page.locator(".headline-group"), /^CPU time\s+120 ms\s+in all$/);
  await expectText(explorer.functionNames, /^render\ncharge\nmain\nserve$/);
  const { searchParams } = new URL(page.url());
  assert.ok(Number(searchParams.get("to")) - Number(searchParams.get("from")) < 60);

  await explorer.link(/^pay/).click();
  await expectText(noticeOf(explorer), /only 3 samples, in 1 service/);
  await page.goBack();
  await page.goBack();
  await expectText(page.getByRole("heading", { name: "Services" }), /Services/);
  assert.deepEqual(explorer.faults, []);
});

test("a link to a span, with the span's own time in milliseconds, leads on to its trace", async (t) => {
  const server = await serverWithRequest(t);
  const start = Date.now() - (AGE - 5) * 1000;
  const explorer = await Explorer.open(t, `${server}/?span_id=${SPAN}&from=${start}&to=${start + 200}`);
  await expectText(noticeOf(explorer), new RegExp(`^Span ${SPAN} has only 9 samples`));
  assert.ok(!explorer.requests.some((url) => url.includes("now-")));
  await explorer.link("Whole trace").click();
  await expectText(noticeOf(explorer), new RegExp(`^Trace ${TRACE} has only 12 samples`));
});

test("a request with no samples says why, and opens when its profile arrives with only the span", async (t) => {
  const server = await startServer(t);
  const explorer = await Explorer.open(t, `${server}/?trace_id=${TRACE}&span_id=${SPAN}`);
  await expectText(explorer.page.getByRole("main"), /No samples of this request.*mostly waits/s);
  await upload(server, "shop", { [`main;render|span_id=${SPAN}`]: 0.5 });
  await expectText(noticeOf(explorer), /has 50 samples, in 1 service/);
});
