// Installs the dependencies if they are missing or out of date, and bundles the CLI. It needs only Node.js and npm.
import { statSync } from "node:fs";
import { join } from "node:path";
import { root, run, runNpm } from "./run.mjs";

const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) runNpm(["ci", "--ignore-scripts"]);
run(process.execPath, [join(root, "tooling/scripts/bundle.mjs")]);
