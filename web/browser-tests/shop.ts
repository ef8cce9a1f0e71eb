import type { TestContext } from "node:test";
import type { BrowserContextOptions } from "playwright-core";
import { expectText, Explorer } from "./explorer";
import { startServer } from "./processes";
import { upload } from "./upload";

// Together these give main.handle the left 80% of row 2, and main.parse the left 60% of row 3.
export const N1 = { "main.run;main.handle;main.parse": 6, "main.run;runtime.gc": 2 };
export const N2 = { "main.run;main.handle;main.write": 2 };

export async function openShop(t: TestContext, options?: BrowserContextOptions) {
  const server = await startServer(t);
  await upload(server, "shop{node=n1}", N1, 300);
  await upload(server, "shop{node=n2}", N2, 30);
  const explorer = await Explorer.open(t, `${server}/?service=shop`, options);
  await expectText(explorer.caption, /Width is CPU time, summed over 2 profiles from 2 processes/);
  return { server, explorer, page: explorer.page };
}
