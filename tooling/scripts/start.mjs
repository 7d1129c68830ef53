// Applies the first example with the bundled CLI.
import { join } from "node:path";
import { root, run } from "./run.mjs";

const yuba = (...args) =>
  run(process.execPath, [join(root, "packages/cli/bin/yuba.js"), "-chdir=examples/hello", ...args]);

yuba("init");
yuba("apply", "-auto-approve");
