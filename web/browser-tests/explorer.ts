import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, type TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { chromium, type Browser, type BrowserContextOptions, type Locator, type Page } from "playwright-core";
import { ROW_HEIGHT } from "../src/flame/layout";

// Only a failing test waits this long. In milliseconds.
const PATIENCE = 30_000;

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

function findChromium(): string {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  return candidates.find((path) => existsSync(path)) ?? assert.fail("the browser tests need chromium on PATH");
}

/** Repeats a check until it passes. */
export async function eventually(check: () => Promise<void> | void): Promise<void> {
  for (const deadline = Date.now() + PATIENCE; ; await setTimeout(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export function expectText(locator: Locator, pattern: RegExp): Promise<void> {
  return eventually(async () => assert.match((await locator.allInnerTexts()).join("\n"), pattern));
}

/** The page, in the words of its user. */
export class Explorer {
  /** Uncaught errors and breaches of the content security policy. */
  readonly faults: string[] = [];
  /** Every address that was asked for, the page's own included. */
  readonly requests: string[] = [];
  readonly caption: Locator;
  readonly canvas: Locator;
  readonly tooltip: Locator;
  readonly zoomedFrame: Locator;
  readonly functionNames: Locator;

  private constructor(readonly page: Page) {
    this.caption = page.locator(".flame-caption");
    this.canvas = page.getByRole("img", { name: "Flame graph" });
    this.tooltip = page.getByRole("tooltip");
    this.zoomedFrame = page.locator('.crumb[aria-current="true"]');
    this.functionNames = page.locator(".top-name");
    page.setDefaultTimeout(PATIENCE);
    page.on("request", (request) => this.requests.push(request.url()));
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (entry) => {
      if (entry.text().includes("Content Security Policy")) this.faults.push(entry.text());
    });
  }

  static async open(t: TestContext, url: string, options: BrowserContextOptions = {}): Promise<Explorer> {
    browser ??= chromium.launch({ executablePath: findChromium() });
    const explorer = new Explorer(
      await (await browser).newPage({ viewport: { width: 1280, height: 800 }, ...options }),
    );
    t.after(() => explorer.page.close());
    await explorer.page.goto(url);
    return explorer;
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  async narrow(label: string, value: string): Promise<void> {
    await this.button(new RegExp(`^${label} `)).click();
    await this.page
      .getByRole("group", { name: `Values of ${label}` })
      .getByText(value, { exact: true })
      .click();
  }

  /** The position on the canvas of a row, at a fraction of the graph's width. */
  async frameAt(row: number, fraction: number): Promise<{ position: { x: number; y: number } }> {
    const { width } = (await this.canvas.boundingBox())!;
    return { position: { x: width * fraction, y: (row + 0.5) * ROW_HEIGHT } };
  }

  /** The colour that is drawn there, as "red,green,blue,alpha". */
  async colourAt(row: number, fraction: number): Promise<string> {
    const { position } = await this.frameAt(row, fraction);
    return this.canvas.evaluate((canvas: HTMLCanvasElement, { x, y }) => {
      return canvas
        .getContext("2d")!
        .getImageData(x * devicePixelRatio, y * devicePixelRatio, 1, 1)
        .data.join();
    }, position);
  }
}
