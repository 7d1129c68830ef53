// Finding and running the programs that install others.
import { spawnSync } from "node:child_process";
import { closeSync, existsSync, mkdirSync, openSync } from "node:fs";
import { delimiter, join } from "node:path";
import { UsageError } from "../command.js";
import { peersHome } from "../paths.js";

export function onPath(name: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

/** Runs an installer, with its output on standard error. */
export function runInstaller(program: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): void {
  const { status, error } = spawnSync(program, args, { stdio: ["ignore", 2, 2], env: { ...process.env, ...env } });
  if (status !== 0)
    throw new UsageError(`"${program} ${args.join(" ")}" failed: ${error?.message ?? `exit ${status}`}`);
}

/** Keeps other runs out of the peers' folder meanwhile. */
export function exclusively(install: () => void): void {
  if (process.platform !== "linux") throw new UsageError("The checks against OpenTofu run only on Linux.");
  mkdirSync(peersHome, { recursive: true });
  const lock = openSync(join(peersHome, ".lock"), "w");
  try {
    // The lock belongs to the open file, so it outlasts flock itself and ends when this process does.
    if (spawnSync("flock", ["3"], { stdio: ["ignore", 2, 2, lock] }).status !== 0) {
      throw new UsageError(`Could not lock ${peersHome}. Check that flock (from util-linux) is installed.`);
    }
    install();
  } finally {
    closeSync(lock);
  }
}
