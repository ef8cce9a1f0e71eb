// The shop, profiled by @pyroscope/nodejs. See ../README.md for what a workload does.
import process from "node:process";
import { createInterface } from "node:readline";

import Pyroscope from "@pyroscope/nodejs";

Pyroscope.init({
  appName: "shop",
  serverAddress: process.env.INGLE_SERVER,
  authToken: process.env.INGLE_TOKEN,
  tags: { region: "eu" },
  flushIntervalMs: 10_000,
  wall: { collectCpuTime: true },
});
Pyroscope.start();

function handle() {
  Pyroscope.wrapWithLabels({ endpoint: "checkout" }, checkout);
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** @param {number} until */
function checksum(until) {
  let sum = 0;
  while (cpuSeconds() < until) {
    for (let i = 0; i < 1_000_000; i++) sum = (sum * 31 + i) % 65_521;
  }
  return sum;
}

function checkout() {
  const [cpu, wall] = [cpuSeconds(), process.uptime()];
  checksum(cpu + 1);
  process.stdout.write(`${cpuSeconds() - cpu} ${process.uptime() - wall}\n`);
}

createInterface({ input: process.stdin })
  .on("line", handle)
  .on("close", () => void Pyroscope.stop());
