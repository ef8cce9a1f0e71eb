// Usage: node run-tests.mjs FOLDER
// Runs every *.test.ts below FOLDER. Node 18 cannot run TypeScript, so esbuild bundles each test first.
import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const folder = process.argv[2];
const outdir = join(".test-build", folder);
rmSync(outdir, { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: [`${folder}/**/*.test.ts`],
  outdir,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
  sourcemap: "inline",
  metafile: true,
});
const flags = ["--enable-source-maps", "--test", "--test-reporter=spec"];
const { status } = spawnSync(process.execPath, [...flags, ...Object.keys(metafile.outputs)], { stdio: "inherit" });
process.exit(status ?? 1);
