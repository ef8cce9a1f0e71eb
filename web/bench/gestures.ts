// The script time of what a user does in our page, in milliseconds.
import type { Page } from "playwright-core";
import { ROW_HEIGHT } from "../src/flame/layout";

const ZOOMS = 40;
const SCROLLS = 200;

/** Clicks on frames, and on the root after each, so that half of the zooms draw the whole graph. */
export async function timeZooms(page: Page): Promise<number[]> {
  await page.getByRole("table", { name: "Top" }).waitFor();
  return page.getByRole("img", { name: "Flame graph" }).evaluate(
    async (canvas: HTMLCanvasElement, { count, rowHeight }) => {
      const context = canvas.getContext("2d")!;
      const clear = context.clearRect.bind(context);
      let paints = 0;
      context.clearRect = (...area) => (paints++, clear(...area));
      const times: number[] = [];
      for (let step = 0; times.length < count && step < 10 * count; step++) {
        await new Promise((resolve) => setTimeout(resolve, 50));
        const { left, top, width } = canvas.getBoundingClientRect();
        const row = step % 2 === 1 ? 0 : 2 + (step % 7);
        const at = { clientX: left + width * ((step * 0.381) % 1), clientY: top + (row + 0.5) * rowHeight };
        const [began, before] = [performance.now(), paints];
        canvas.dispatchEvent(new MouseEvent("click", { ...at, bubbles: true }));
        // The page renders and paints in a microtask, which was queued before this one.
        await Promise.resolve();
        if (paints > before) times.push(performance.now() - began);
      }
      if (times.length < count) throw new Error("clicks did not redraw the graph");
      return times;
    },
    { count: ZOOMS, rowHeight: ROW_HEIGHT },
  );
}

/** Each step jumps to rows that are all new, and includes their layout. */
export function timeScrolls(page: Page): Promise<number[]> {
  return page.getByRole("table", { name: "Top" }).evaluate(async (table, count) => {
    const firstRow = () => table.querySelector<HTMLElement>("[aria-rowindex]")!;
    const times = [];
    for (let step = 1; step <= count; step++) {
      await new Promise(requestAnimationFrame);
      const [began, before] = [performance.now(), firstRow()];
      table.scrollTop = (table.scrollHeight * step) / (count + 2);
      table.dispatchEvent(new Event("scroll"));
      await Promise.resolve();
      if (firstRow() === before || firstRow().offsetHeight === 0) throw new Error("scrolling showed no new rows");
      times.push(performance.now() - began);
    }
    return times;
  }, SCROLLS);
}
