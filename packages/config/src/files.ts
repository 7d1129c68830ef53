import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import type { parse } from "@yuba/hcl";
import { resolvePath } from "@yuba/paths";
import { compareStrings } from "@yuba/values";

/** Where configuration is read from. Paths are relative to the working directory. */
export interface ModuleFiles {
  /** The names of a folder's files; nothing if there is no such folder. */
  list(directory: string): Promise<readonly string[] | undefined>;
  read(path: string): Promise<Uint8Array>;
  /** Stands in for the parser, so that a file which many configurations hold can be parsed once. */
  readonly parse?: typeof parse;
}

/** Reads synchronously inside: these files are small, and thousands of open reads would run out of descriptors. */
export function diskFiles(baseDirectory: string): ModuleFiles {
  return {
    async list(directory) {
      try {
        const entries = readdirSync(resolvePath(baseDirectory, directory), { withFileTypes: true });
        return entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
      } catch (cause) {
        const { code } = cause as NodeJS.ErrnoException;
        if (code === "ENOENT" || code === "ENOTDIR") return undefined;
        throw cause;
      }
    },
    read: async (path) => readFileSync(resolvePath(baseDirectory, path)),
  };
}

type Content = string | Uint8Array;

/** A folder exists if any path lies under it. The working directory always does. */
export function memoryFiles(contents: ReadonlyMap<string, Content> | Readonly<Record<string, Content>>): ModuleFiles {
  const byPath = new Map<string, Content>();
  const folders = new Map<string, string[]>([[".", []]]);
  for (const [given, content] of Symbol.iterator in contents ? contents : Object.entries(contents)) {
    const path = cleanPath(given);
    byPath.set(path, content);
    for (let folder = posix.dirname(path); !folders.has(folder); folder = posix.dirname(folder)) {
      folders.set(folder, []);
    }
    folders.get(posix.dirname(path))!.push(posix.basename(path));
  }
  return {
    list: async (directory) => folders.get(cleanPath(directory)),
    async read(path) {
      const content = byPath.get(cleanPath(path));
      if (content === undefined) throw new Error("there is no such file");
      return typeof content === "string" ? new TextEncoder().encode(content) : content;
    },
  };
}

/** The shortest spelling of a path, with no slash at its end. */
export function cleanPath(path: string): string {
  return posix.normalize(path).replace(/(?<=.)\/$/, "");
}

const CONFIGURATION_FILE = /^(?<base>[^.].*)\.(?<flavour>tf|tofu)(?<json>\.json)?$/s;

/** A folder's configuration files in the order of reading. A `.tofu` file hides the `.tf` file of the same name. */
export function configurationFiles(names: readonly string[]): { name: string; override: boolean }[] {
  const all = new Set(names);
  return [...names].sort(compareStrings).flatMap((name) => {
    const { base, flavour, json = "" } = CONFIGURATION_FILE.exec(name)?.groups ?? {};
    if (base === undefined || (flavour === "tf" && all.has(`${base}.tofu${json}`))) return [];
    return [{ name, override: base === "override" || base.endsWith("_override") }];
  });
}

export function queryFiles(names: readonly string[]): string[] {
  return names.filter((name) => /^[^.].*\.tfquery\.(hcl|json)$/s.test(name)).sort(compareStrings);
}

export function reasonOf(cause: unknown): string {
  return (cause as Partial<Error> | undefined)?.message ?? String(cause);
}
