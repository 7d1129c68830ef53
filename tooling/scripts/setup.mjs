// Installs the dependencies if they are missing or out of date, and bundles the CLI. It needs only Node.js and npm.
import { statSync } from "node:fs";
import { join } from "node:path";
import { installDependencies, root, run } from "./run.mjs";

const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("node_modules/.package-lock.json") < modified("package-lock.json")) installDependencies();
run(process.execPath, [join(root, "tooling/scripts/bundle.mjs")]);
