import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "./command.js";
import { peer, repository } from "./paths.js";

/** The program for "yuba" (this checkout's bundle), "tofu", "terraform" or a path. */
export function findTool(name = "yuba"): string {
  if (name === "tofu" || name === "terraform") return peer(name);
  const path = name === "yuba" ? join(repository, "packages/cli/bin/yuba.js") : resolve(name);
  if (!existsSync(path))
    throw new UsageError(`${path} does not exist. Name a program, or one of yuba, tofu and terraform.`);
  return path;
}
