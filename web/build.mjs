// Usage: node build.mjs OUTDIR
// Writes the files that the binary embeds: the server's page (index.html, app.js, chunk.js, benchmarks.js, app.css and
// favicon.svg), the page in one file (export.html), and the script and style of the SVG flame graph (svg.js and svg.css).
import { createHash } from "node:crypto";
import { cp, readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

if (process.argv.length !== 3) {
  console.error("usage: node build.mjs OUTDIR");
  process.exit(2);
}
const outdir = resolve(process.argv[2]);
const root = fileURLToPath(new URL(".", import.meta.url));

const options = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  minify: true,
  loader: { ".svg": "dataurl" },
  target: ["chrome123", "firefox121", "safari17.5"],
};
const app = { ...options, entryPoints: { app: "src/main.tsx" }, format: "esm" };
// benchmarks.js is loaded on demand, and chunk.js holds what it shares with app.js.
await build({ ...app, splitting: true, chunkNames: "[name]" });
// SVG has no module scripts.
await build({ ...options, entryPoints: { svg: "src/svg/main.ts" }, format: "iife" });
await cp(resolve(root, "static"), outdir, { recursive: true });

// A tab that outlives an upgrade must not link the new benchmarks.js to the old chunk.js that it has.
const read = (name) => readFile(resolve(outdir, name), "utf8");
const version = createHash("sha256")
  .update(await read("chunk.js"))
  .digest("hex")
  .slice(0, 8);
for (const name of ["index.html", "app.js", "benchmarks.js"]) {
  await writeFile(resolve(outdir, name), (await read(name)).replaceAll('chunk.js"', `chunk.js?${version}"`));
}

// A file has no benchmarks. esbuild has escaped whatever would end a <script> or a <style>.
const { outputFiles } = await build({ ...app, external: ["../benchmarks/benchmarks"], write: false });
const inline = (ending) => outputFiles.find(({ path }) => path.endsWith(ending)).text;
const parts = {
  "@icon": `data:image/svg+xml,${encodeURIComponent(await read("favicon.svg"))}`,
  "<!-- @style -->": `<style>${inline(".css")}</style>`,
  "<!-- @script -->": `<script type="module">${inline(".js")}</script>`,
};
const page = (await read("export.html")).replace(new RegExp(Object.keys(parts).join("|"), "g"), (mark) => parts[mark]);
await writeFile(resolve(outdir, "export.html"), page);
