import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { peersHome } from "../paths.js";
import { exclusively, runInstaller } from "./programs.js";

/** The last that runs on Node.js 20. */
const VERSION = "3.35.0";

/** Microsoft's emulator of Azure's storage, for the azurerm backend's tests. */
export function installAzurite(): void {
  const prefix = join(peersHome, "npm");
  const manifest = join(prefix, "node_modules/azurite/package.json");
  exclusively(() => {
    const linked = existsSync(join(prefix, "node_modules/.bin/azurite-blob"));
    if (linked && JSON.parse(readFileSync(manifest, "utf8")).version === VERSION) return;
    runInstaller("npm", ["install", "--prefix", prefix, "--ignore-scripts", "--loglevel=error", `azurite@${VERSION}`]);
  });
}
