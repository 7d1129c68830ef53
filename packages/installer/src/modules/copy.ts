import { cp, realpath, rename } from "node:fs/promises";
import { basename, join } from "node:path";
import { parseModuleSource } from "@yuba/config";
import type { Result } from "@yuba/diagnostics";
import { resolvePath } from "@yuba/paths";
import { isDirectory, isWithin, namesIn, withStaging } from "../disk.js";
import { explain, fail, failAs } from "../failure.js";
import type { InstallOptions } from "../options.js";

/** What `copyModule` takes. */
export interface CopyOptions extends InstallOptions {
  /** Any module source. A relative path starts from the working directory. */
  readonly source: string;
}

/** Fills an empty working directory with a copy of a module, but for its hidden files, as `init -from-module` does. */
export async function copyModule(options: CopyOptions): Promise<Result<undefined>> {
  const { directory, dataDirectory } = options;
  const { value: source, diagnostics } = parseModuleSource(options.source);
  if (!source) return { value: undefined, diagnostics };
  try {
    const [other] = namesIn(directory).filter(
      (name) => name !== ".terraform" && join(directory, name) !== dataDirectory,
    );
    if (other)
      failAs(
        "invalid-input",
        "Folder is not empty",
        `It needs an empty folder, and this one holds ${JSON.stringify(other)}.`,
      );
    await withStaging(directory, async (staging) => {
      let from = source.kind === "local" ? resolvePath(directory, source.path) : "";
      if (source.kind !== "local") {
        const fetcher = new (await import("./fetcher.js")).Fetcher(options);
        from = (await fetcher.fetch({ key: "root", source, target: join(staging, "package") })).directory;
      }
      if (!isDirectory(from)) fail("Module folder not found", `There is no folder ${JSON.stringify(from)}.`);
      await copyInto(await realpath(from), await realpath(directory), join(staging, "copy"));
    });
    return { value: undefined, diagnostics };
  } catch (thrown) {
    return { value: undefined, diagnostics: explain(thrown, "The module cannot be copied", undefined, options.signal) };
  }
}

async function copyInto(from: string, directory: string, scratch: string): Promise<void> {
  if (isWithin(from, directory)) failAs("invalid-input", "Folder is inside the module", "Choose a folder outside it.");
  const filter = (path: string): boolean => path === from || !basename(path).startsWith(".");
  await cp(from, scratch, { recursive: true, verbatimSymlinks: true, filter });
  for (const name of namesIn(scratch)) await rename(join(scratch, name), join(directory, name));
}
