import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UsageError } from "../command.js";
import { suite } from "../paths.js";

/** The files for a group ("core"), a scenario ("core/first-run"), or a file or folder anywhere. */
export function findScenarios(name: string): string[] {
  const inSuite = join(suite, "scenarios", name);
  const path = [inSuite, `${inSuite}.txtar`, resolve(name)].find(existsSync);
  if (!path) throw new UsageError(`There is no scenario or group named ${name}.`);
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((entry) => entry.endsWith(".txtar"));
  return names.sort().map((entry) => join(path, entry));
}

/** In a folder named `beyond` OpenTofu is wrong, so it is never asked. */
export const isBeyond = (file: string): boolean => basename(dirname(file)) === "beyond";

export const nameOf = (file: string): string => `${basename(dirname(file))}/${basename(file, ".txtar")}`;
