// npm packs only what is inside a package's folder, so each gets a copy of the licence, which git ignores.
import { copyFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { root } from "./run.mjs";

for (const name of readdirSync(join(root, "packages")))
  copyFileSync(join(root, "LICENSE"), join(root, "packages", name, "LICENSE"));
