import { join } from "node:path";
import { resolvePath } from "@yuba/paths";
import { readText, remove, writeWhole } from "../disk.js";
import { fail } from "../failure.js";
import type { Place } from "../options.js";

/** The `-plugin-dir` folders, which a working directory remembers until it is given others, or one empty name. */
export async function pluginDirectories(place: Place, given: readonly string[] = []): Promise<string[]> {
  const path = join(place.dataDirectory, "plugin_path");
  const named = given.filter((folder) => folder !== "");
  if (named.length > 0) await writeWhole(path, JSON.stringify(named, undefined, 2));
  else if (given.length > 0) await remove(path);
  const text = readText(path) ?? "[]";
  try {
    return (JSON.parse(text) as string[]).map((folder) => resolvePath(place.directory, folder));
  } catch {
    return fail("Damaged list of plugin folders", `${path} cannot be read. Remove it, or give -plugin-dir again.`);
  }
}
