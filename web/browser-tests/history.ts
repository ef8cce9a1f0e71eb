// Hours of profiles in which there is something to find.
import assert from "node:assert/strict";
import { seeded } from "../src/testing/random";

const HOUR = 3600;

export const hoursAgo = (hours: number) => (Math.floor(Date.now() / 1000 / HOUR) - hours) * HOUR;

interface Sending {
  service: string;
  headers?: Record<string, string>;
}

async function send(server: string, name: string, from: number, length: number, body: string, { headers }: Sending) {
  const parameters = new URLSearchParams({ name, from: `${from}`, until: `${from + length}`, format: "folded" });
  const response = await fetch(`${server}/ingest?${parameters.toString()}`, { method: "POST", body, headers });
  assert.ok(response.ok, await response.text());
}

/** CPU profiles of four nodes, up to this hour. Halfway, v2 makes `dearer` take half as long again. */
export async function sendStep(server: string, sending: Sending, dearer: string, hours = 24): Promise<void> {
  const random = seeded(1);
  const start = hoursAgo(hours);
  const costs = { [dearer]: 2000, "main.render": 3000, "main.query": 2500, "main.encode": 1500, "main.log": 1000 };
  for (let hour = 0; hour < hours; hour++) {
    const version = hour < hours / 2 ? "v1" : "v2";
    const line = ([name, samples]: [string, number]) => {
      const factor = (name === dearer && version === "v2" ? 1.5 : 1) * (0.98 + random(400) / 10_000);
      return `main.main;main.serve;${name} ${Math.round(samples * factor)}\n`;
    };
    const name = (node: number) => `${sending.service}{node=n${node},version=${version}}`;
    await Promise.all(
      [1, 2, 3, 4].map((node) =>
        send(server, name(node), start + hour * HOUR, 100, Object.entries(costs).map(line).join(""), sending),
      ),
    );
  }
}

/** Eight hours of the heaps of two pods. `main.remember` gains 6 MiB an hour, and `main.cache` levels off. */
export async function sendLeak(server: string, sending: Sending): Promise<void> {
  const [start, every, mebibyte] = [hoursAgo(8), 600, 2 ** 20];
  for (let turn = 0; turn < (8 * HOUR) / every; turn++) {
    const body = [
      `main.main;main.serve;main.remember (shop/sessions.go:42) ${(turn + 1) * mebibyte}`,
      `main.main;main.serve;main.cache (shop/cache.go:17) ${Math.min(turn + 1, 4) * 25 * mebibyte}`,
    ].join("\n");
    const name = (pod: string) => `${sending.service}.inuse_space{pod=${pod},version=v1}`;
    await Promise.all(["a", "b"].map((pod) => send(server, name(pod), start + turn * every, every, body, sending)));
  }
}
