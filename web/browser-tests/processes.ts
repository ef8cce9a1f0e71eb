import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { pathToFileURL } from "node:url";

const SERVER = process.env.INGLE_BINARY ?? "../build/ingle";
const EXAMPLES = process.env.INGLE_EXAMPLE_DIR ?? "../build/examples";

/** Starts a program that prints its address, and returns that address. The program ends with the test. */
async function start(
  t: TestContext,
  program: string,
  flags: string[],
  afterExit?: () => Promise<void>,
): Promise<string> {
  const child = spawn(program, flags, { stdio: ["ignore", "pipe", "pipe"] });
  const log = text(child.stderr);
  await once(child, "spawn");
  const exited = once(child, "exit");
  t.after(async () => {
    child.kill("SIGKILL");
    await exited;
    await afterExit?.();
  });
  for await (const line of createInterface({ input: child.stdout })) {
    const url = /listening on (http:\/\/\S+)/.exec(line)?.[1];
    if (url) return url;
  }
  throw new Error(`${program} ended before it printed its address: ${await log}`);
}

/** Starts the real server on an empty folder. `token` runs `ingle token` on that folder, and returns what it prints. */
export async function startGuardedServer(t: TestContext, ...flags: string[]) {
  const folder = await mkdtemp(join(tmpdir(), "ingle-web-"));
  const removeFolder = () => rm(folder, { recursive: true });
  const server = await start(t, SERVER, ["serve", "--data", folder, "--listen", "127.0.0.1:0", ...flags], removeFolder);
  const token = (...words: string[]) =>
    String(execFileSync(SERVER, ["token", ...words, "--data", folder], { stdio: "pipe" })).trim();
  return { server, token };
}

/** With no token it stays open. */
export async function startServer(t: TestContext, ...flags: string[]): Promise<string> {
  return (await startGuardedServer(t, ...flags)).server;
}

export function startExample(t: TestContext, version: "v1" | "v2", ...flags: string[]): Promise<string> {
  return start(t, join(EXAMPLES, `refserver-${version}`), ["-listen", "127.0.0.1:0", "-rate", "200", ...flags]);
}

/** Returns the path of a file that lasts as long as the test. */
export async function writeTemporary(t: TestContext, name: string, content: Uint8Array | string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "ingle-web-"));
  t.after(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, name), content);
  return join(folder, name);
}

/** Converts a profile to a file of this name, and returns its file: address. */
export async function convert(t: TestContext, profile: Uint8Array, name: string, ...flags: string[]): Promise<string> {
  const input = await writeTemporary(t, "shop.pb", profile);
  const output = join(dirname(input), name);
  execFileSync(SERVER, ["convert", input, "-o", output, ...flags], { stdio: "pipe" });
  return pathToFileURL(output).href;
}

/** Compares two profiles into a file of this name, and returns its file: address. */
export async function diff(t: TestContext, sides: Uint8Array[], name: string, ...flags: string[]): Promise<string> {
  const inputs = await Promise.all(sides.map((side, index) => writeTemporary(t, `v${index + 1}.pb`, side)));
  const output = join(dirname(inputs[0]), name);
  execFileSync(SERVER, ["diff", ...inputs, "-o", output, ...flags], { stdio: "pipe" });
  return pathToFileURL(output).href;
}

export function pin(server: string, name: string, query: string, ...flags: string[]): void {
  execFileSync(SERVER, ["pin", "create", name, query, "--server", server, ...flags], { stdio: "pipe" });
}

export function ingle(...words: string[]): void {
  execFileSync(SERVER, words, { stdio: "pipe" });
}

export function startViewer(t: TestContext, ...flags: string[]): Promise<string> {
  return start(t, SERVER, ["view", "--no-open", ...flags]);
}
