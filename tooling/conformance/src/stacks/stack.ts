// A stack is a folder with a configuration, a `day2.tfvars` and a `stack.json`.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../command.js";
import { suite } from "../paths.js";
import type { Files } from "../sandbox.js";
import type { ServerName } from "./servers.js";

export interface BackendTraits {
  readonly workspaces?: boolean;
  /** Its lock stays after a kill, until `force-unlock`. */
  readonly lockOutlivesHolder?: boolean;
}

/** The keys of stack.json. */
interface Settings {
  /** "plain" by default. */
  readonly kind?: "plain" | "terragrunt" | "backends";
  /** Started afresh for the stack. */
  readonly servers?: readonly ServerName[];
  readonly env?: Readonly<Record<string, string>>;
  /** Texts that no state and no planned change may hold. */
  readonly secrets?: readonly string[];
  /** Addresses that OpenTofu itself wants to change again right after an apply, each with the reason. */
  readonly unsettled?: Readonly<Record<string, string>>;
  /** For the kind "backends": the folders that hold a backend block. */
  readonly backends?: Readonly<Record<string, BackendTraits>>;
}

export interface Stack extends Settings {
  readonly files: Files;
  /** The folders (OWNER+NAME) of the git repositories that it needs and that are not there. */
  readonly absent: readonly string[];
}

/** The folders for a stack's name, a stack's folder, or a folder of stacks. */
export function findStacks(name: string): string[] {
  const isStack = (folder: string): boolean => existsSync(join(folder, "stack.json"));
  const path = [join(suite, "stacks", name), resolve(name)].find((found) =>
    statSync(found, { throwIfNoEntry: false })?.isDirectory(),
  );
  const candidates = !path
    ? []
    : isStack(path)
      ? [path]
      : readdirSync(path)
          .sort()
          .map((entry) => join(path, entry));
  if (!candidates.some(isStack)) throw new UsageError(`There is no stack or folder of stacks named ${name}.`);
  return candidates.filter(isStack);
}

/** In a module's source, `@MODULES@` stands for the folder `modules`. */
export function readStack(folder: string, modules: string | undefined): Stack {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
  const files = names.map((name) => [name, readFileSync(join(folder, name), "utf8")] as const);
  const repositories = new Set(files.flatMap(([, content]) => content.match(/(?<=@MODULES@\/)[^/]+/g) ?? []));
  return {
    ...(JSON.parse(readFileSync(join(folder, "stack.json"), "utf8")) as Settings),
    files: modules ? files.map(([name, content]) => [name, content.replaceAll("@MODULES@", resolve(modules))]) : files,
    absent: [...repositories].filter((name) => !modules || !existsSync(join(modules, name, "repo"))),
  };
}
