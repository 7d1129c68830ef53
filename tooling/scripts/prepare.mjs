// npm runs this after installing a checkout's dependencies, and before packing it, as for an install from git.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { installDependencies, root, run } from "./run.mjs";

// With --global, npm links its temporary clone into the prefix, unpacks through that link, and then deletes the clone.
// The dependencies are bundled for the same reason: any that npm unpacked beside the link would be lost.
const { npm_config_global: global, npm_config_global_prefix: prefix } = process.env;
if (global === "true" && prefix && basename(root).startsWith("git-clone")) {
  const home = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules/yuba");
  if (lstatSync(home, { throwIfNoEntry: false })?.isSymbolicLink() && realpathSync(home) === realpathSync(root)) {
    unlinkSync(home);
    mkdirSync(home);
  }
}

// It also leaves out the clone's own dependencies.
if (!existsSync(join(root, "node_modules/esbuild"))) installDependencies();
run(process.execPath, [join(root, "tooling/scripts/bundle.mjs")]);
