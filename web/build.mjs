// Usage: node build.mjs OUTDIR
// Writes the files that the binary embeds: the server's page (index.html, app.js, app.css and favicon.svg), the same
// page in one file (export.html), and the script and style of the SVG flame graph (svg.js and svg.css).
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
await build({ ...options, entryPoints: { app: "src/main.tsx" }, format: "esm" });
// SVG has no module scripts.
await build({ ...options, entryPoints: { svg: "src/svg/main.ts" }, format: "iife" });
await cp(resolve(root, "static"), outdir, { recursive: true });

// esbuild has escaped whatever would end a <script> or a <style>.
const read = (name) => readFile(resolve(outdir, name), "utf8");
const parts = {
  "@icon": `data:image/svg+xml,${encodeURIComponent(await read("favicon.svg"))}`,
  "<!-- @style -->": `<style>${await read("app.css")}</style>`,
  "<!-- @script -->": `<script type="module">${await read("app.js")}</script>`,
};
const page = (await read("export.html")).replace(new RegExp(Object.keys(parts).join("|"), "g"), (mark) => parts[mark]);
await writeFile(resolve(outdir, "export.html"), page);
