import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a program in the repository's root, and ends this one if it fails. */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (error) console.error(`${program} could not be started: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** Prefers the npm that is running this script, which needs no shell to find. */
function runNpm(args, options) {
  const npm = process.env.npm_execpath;
  if (npm) run(process.execPath, [npm, ...args], options);
  else run("npm", args, options);
}

/** It prints only to standard error, since `npm pack` may be printing its own result. */
export function installDependencies() {
  const flags = ["--ignore-scripts", "--include=dev", "--global=false", "--no-audit", "--no-fund"];
  runNpm(["ci", ...flags], { stdio: ["ignore", 2, 2] });
}
