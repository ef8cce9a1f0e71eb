import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, type TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { ROW_HEIGHT } from "../src/flame/layout";
import { launchChromium } from "./chromium";

// Only a failing test waits this long. In milliseconds.
const PATIENCE = 30_000;

const CLIPBOARD = ["clipboard-read", "clipboard-write"];

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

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
  readonly panel: Locator;

  private constructor(readonly page: Page) {
    this.caption = page.locator(".flame-caption");
    this.canvas = page.getByRole("img", { name: "Flame graph" });
    this.tooltip = page.getByRole("tooltip");
    this.zoomedFrame = page.locator('.crumb[aria-current="true"]');
    this.functionNames = page.locator(".top-name");
    this.panel = page.getByRole("region", { name: "Details" });
    page.setDefaultTimeout(PATIENCE);
    page.on("request", (request) => this.requests.push(request.url()));
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (entry) => {
      if (entry.text().includes("Content Security Policy")) this.faults.push(entry.text());
    });
  }

  static async open(t: TestContext, url: string, options: BrowserContextOptions = {}): Promise<Explorer> {
    browser ??= launchChromium();
    const explorer = new Explorer(
      await (await browser).newPage({ viewport: { width: 1280, height: 800 }, permissions: CLIPBOARD, ...options }),
    );
    t.after(() => explorer.page.close());
    await explorer.page.goto(url);
    return explorer;
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  link(name: string | RegExp): Locator {
    return this.page.getByRole("link", { name, exact: true });
  }

  /** Of the panel. */
  section(name: string): Locator {
    return this.panel.getByRole("region", { name });
  }

  async drop(name: string, content: Uint8Array | string): Promise<void> {
    const dataTransfer = await this.page.evaluateHandle(
      ({ name, bytes }) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([Uint8Array.from(bytes)], name));
        return transfer;
      },
      { name, bytes: [...Buffer.from(content)] },
    );
    await this.page.dispatchEvent("body", "drop", { dataTransfer });
  }

  /** Returns the content of the file that an item of the Share menu saves. */
  async download(item: RegExp): Promise<Buffer> {
    await this.button("Share").click();
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(item).click()]);
    await this.page.keyboard.press("Escape");
    return readFile(await download.path());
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
