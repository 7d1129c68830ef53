// Applies the first example with the bundled CLI.
import { join } from "node:path";
import { root, run } from "./run.mjs";

const example = "examples/files-provider";
const yuba = (...args) => run(process.execPath, [join(root, "packages/cli/bin/yuba.js"), `-chdir=${example}`, ...args]);

run(process.execPath, [join(root, example, "build-plugin.mjs")]);
yuba("init");
yuba("apply", "-auto-approve");
