// Installs the dependencies if they are missing or out of date, and bundles the CLI. It needs only Node.js and npm.
import { statSync } from "node:fs";
import { join } from "node:path";
import { root, run, runNpm } from "./run.mjs";

const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

// As `prepare`, npm has just installed them, unless it is installing Yuba globally from git: then it leaves them out.
const missing = modified("node_modules/esbuild") === 0;
const stale =
  !process.argv.includes("--prepare") && modified("node_modules/.package-lock.json") < modified("package-lock.json");

if (missing || stale)
  runNpm(["ci", "--ignore-scripts", "--include=dev", "--global=false", "--no-audit", "--no-fund"], {
    stdio: ["ignore", 2, 2],
  });
run(process.execPath, [join(root, "tooling/scripts/bundle.mjs")]);
