// Bundles plugin.mjs into one executable, in the folder where `init` looks for providers before any registry.
import { chmodSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const platform = `${process.platform}_${process.arch === "x64" ? "amd64" : process.arch}`;
const outfile = here(`terraform.d/plugins/example.com/yuba/files/1.0.0/${platform}/terraform-provider-files.cjs`);

// The condition takes Yuba's packages from their sources. A project that installs them leaves it out.
await build({
  entryPoints: [here("plugin.mjs")],
  outfile,
  bundle: true,
  platform: "node",
  conditions: ["@yuba/source"],
});
chmodSync(outfile, 0o755);
// The lock file holds the hash of the previous build.
rmSync(here(".terraform.lock.hcl"), { force: true });
