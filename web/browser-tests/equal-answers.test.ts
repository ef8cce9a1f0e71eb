// The page computes a file's views itself, and the server those of stored profiles. They must agree.
import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import type { Summary } from "../src/data/answers";
import { ApiSource } from "../src/data/api-source";
import { SERVICE_LABEL, serviceQuery, withLabel } from "../src/data/selector";
import type { DataSource, Selection } from "../src/data/source";
import { FileSource } from "../src/file/file-source";
import type { WholeProfile } from "../src/file/whole-profile";
import { randomStacks } from "../src/testing/graphs";
import { forEachSeed } from "../src/testing/random";
import { eventually } from "./explorer";
import { startExample, startServer } from "./processes";
import { upload, type Stacks } from "./upload";

const { signal } = new AbortController();
const api = new ApiSource();

/** The page's addresses are relative, and here there is no page. */
async function startOwnServer(t: TestContext): Promise<string> {
  const server = await startServer(t);
  Object.assign(globalThis, { location: new URL(server) });
  const send = fetch;
  t.mock.method(globalThis, "fetch", (url: string, options: RequestInit) => send(new URL(url, server), options));
  return server;
}

async function sourcesOf(service: string) {
  const stored = { query: serviceQuery(service), from: "now-1h", to: "now", type: "cpu" };
  const page = await (await api.download(stored, "html")).text();
  const file = new FileSource(JSON.parse(/<script id="profile"[^>]*>([^<]*)</.exec(page)![1]) as WholeProfile);

  /** Compares these keys of both answers. */
  async function expectEqual(
    filter: Partial<Selection>,
    keys: string[],
    ask: (source: DataSource, selection: Selection) => Promise<Summary>,
  ) {
    const pick = (answer: Summary) => [...keys, "total"].map((key) => [key, answer[key as keyof Summary]]);
    const { query = "" } = filter;
    const expected = await ask(api, { ...stored, ...filter, query: withLabel(query, SERVICE_LABEL, service) });
    const actual = await ask(file, { ...stored, ...filter, query });
    assert.deepEqual(pick(actual), pick(expected), `${service} ${JSON.stringify(filter)} ${String(ask)}`);
  }
  return expectEqual;
}

async function expectEqualViews(service: string, filter: Partial<Selection>, root: string) {
  const expectEqual = await sourcesOf(service);
  for (let bits = 0; bits < 16; bits++) {
    const [invert, recursion, frameworks, hasRoot] = [1, 2, 4, 8].map((bit) => (bits & bit) !== 0);
    const request = { invert, recursion, frameworks, root: hasRoot ? root : "", maxNodes: 0, search: "B" };
    await expectEqual(filter, ["names", "packages", "nodes", "matched"], (source, selection) =>
      source.flameGraph(selection, request, signal),
    );
    if (bits % 2 === 0 && !hasRoot) {
      await expectEqual(filter, ["functions", "calls", "function_count"], (source, selection) =>
        source.callGraph(selection, request, 3 + bits, signal),
      );
    }
  }
  for (const group of ["function", "package", "file"]) {
    await expectEqual(filter, ["functions"], (source, selection) => source.top(selection, { group, limit: 0 }, signal));
  }
  return expectEqual;
}

test("random stacks give the same views", async (t) => {
  const server = await startOwnServer(t);
  const names: Record<string, string> = { a: "main.a", "a*": "main.(*T).a", b: "fmt.b", c: "io.c", d: "d" };
  const cases: Stacks[] = [];
  forEachSeed((random) => {
    const stacks = randomStacks(random, { signed: true });
    cases.push(
      Object.fromEntries(stacks.map(({ frames, value }) => [frames.map((frame) => names[frame]).join(";"), value])),
    );
  });
  const filters = [{}, { focus: names["a*"] }, { hide: [names.a, names.c] }, { drop: [names.d], hide: [names.b] }];
  for (const [index, stacks] of cases.slice(0, 24).entries()) {
    await upload(server, `random${index}`, stacks);
    await expectEqualViews(`random${index}`, filters[index % filters.length], Object.values(names)[index % 5]);
  }
});

test("a selector's regular expression chooses the same samples", async (t) => {
  const server = await startOwnServer(t);
  const routes = ["login", "Login", "login2", "a.b", "a-b", "a\nb", "/users/{id}", "É"];
  await upload(server, "routes", Object.fromEntries(routes.map((route, index) => [`main|route=${route}`, 2 ** index])));
  const expectEqual = await sourcesOf("routes");
  const patterns = String.raw`login|a (?i)login|é L(?i:OGIN) a.b (?-s)a.b \Qa.b\E \A(?P<word>[[:alpha:]]+)\z .*{id} \p{Lu}.*`;
  for (const pattern of patterns.split(" ")) {
    for (const operator of ["=~", "!~"]) {
      await expectEqual({ query: `{route${operator}${JSON.stringify(pattern)}}` }, [], (source, selection) =>
        source.top(selection, { group: "function", limit: 0 }, signal),
      );
    }
  }
});

test("a real profile gives the same views, categories and lines", async (t) => {
  const [server, example] = await Promise.all([startOwnServer(t), startExample(t, "v1")]);
  let services = 0;
  let service = "";
  await eventually(async () => {
    service = `real${services++}`;
    const body = await (await fetch(`${example}/debug/pprof/profile?seconds=1`)).arrayBuffer();
    await fetch(`${server}/ingest?name=${service}`, { method: "POST", body });
    const selection = { query: serviceQuery(service), from: "now-1h", to: "now", type: "cpu" };
    const { nodes, names } = await api.flameGraph(selection, {}, signal);
    assert.ok(nodes.inlined.includes(1) && names.includes("main.parseRefs"));
  });
  const expectEqual = await expectEqualViews(service, {}, "main.parseRefs");
  await expectEqual({}, ["categories"], (source, selection) =>
    source.top(selection, { group: "function", limit: 1 }, signal),
  );
  await expectEqual({}, ["costs"], async (source, selection) => {
    const answer = await source.lines(selection, "main.parseRefs", "", signal);
    const costs = answer.functions.flatMap(({ lines }) =>
      lines.map(({ line, self, total, calls }) => [line, self, total, calls.length]),
    );
    assert.ok(costs.length > 0);
    return { ...answer, costs };
  });
});
