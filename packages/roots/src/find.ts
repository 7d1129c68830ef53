// Which folders are roots.
import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import { parseModuleSource, type Module } from "@yuba/config";
import { DiagnosticError, didYouMean, error, type Diagnostic } from "@yuba/diagnostics";
import type { Outcome } from "@yuba/engine";
import { resolvePath } from "@yuba/paths";
import { compareStrings } from "@yuba/values";

export interface Found {
  /** Those to work on, in the order of their names. */
  readonly chosen: ReadonlyMap<string, Module | undefined>;
  readonly leftOut: readonly string[];
}

type Read = (folder: string) => Promise<Outcome<Module>>;

const CONFIGURATION_FILE = /^[^.].*\.(tf|tofu)(\.json)?$/s;

/** The folders that hold configuration files. Hidden ones are not entered, and links are not followed. */
function foldersUnder(directory: string): string[] {
  const [queue, found] = [["."], [] as string[]];
  for (const folder of queue) {
    const entries = readdirSync(join(directory, folder), { withFileTypes: true });
    if (entries.some((entry) => !entry.isDirectory() && CONFIGURATION_FILE.test(entry.name))) found.push(folder);
    for (const entry of entries)
      if (entry.isDirectory() && !entry.name.startsWith(".")) queue.push(posix.join(folder, entry.name));
  }
  return found.sort(compareStrings);
}

/** A file that does not parse may have lost its backend block, and a root must not drop out of a plan unnoticed. */
const mayDeclareBackend = ({ severity, subject }: Diagnostic): boolean =>
  severity === "error" && /^[^#\n]*\b(backend"?\s*[:"]|cloud"?\s*:?\s*\{)/m.test(subject?.file.text ?? 'backend "');

/** One name for a folder, however it is reached. */
function nameOf(directory: string, path: string): string | undefined {
  const whole = resolvePath(directory, path);
  if (!statSync(whole, { throwIfNoEntry: false })?.isDirectory()) return undefined;
  return relative(realpathSync(directory), realpathSync(whole)).replaceAll(sep, "/") || ".";
}

export async function findRoots(
  directory: string,
  patterns: readonly string[] | undefined,
  read: Read,
): Promise<Found> {
  const modules = new Map<string, Outcome<Module>>();
  const moduleAt = async (folder: string): Promise<Outcome<Module>> =>
    modules.get(folder) ?? modules.set(folder, await read(folder)).get(folder)!;

  const folders = foldersUnder(directory);
  const declaring: string[] = [];
  for (const folder of folders) {
    const { value, diagnostics } = await moduleAt(folder);
    if (value?.backend || diagnostics.some(mayDeclareBackend)) declaring.push(folder);
  }
  const [callers, called] = [new Set(declaring), new Set<string>()];
  for (const caller of callers) {
    for (const call of (await moduleAt(caller)).value?.calls.values() ?? []) {
      const source = parseModuleSource(call.source).value;
      const folder = source?.kind === "local" && nameOf(directory, join(caller, source.path));
      if (!folder || folder === caller) continue;
      called.add(folder);
      callers.add(folder);
    }
  }
  const roots = declaring.filter((folder) => !called.has(folder));

  const named = async (pattern: string): Promise<string[]> => {
    const folder = pattern.includes("*") ? undefined : pattern && nameOf(directory, pattern);
    if (folder && (await moduleAt(folder)).value?.files.length !== 0) return [folder];
    const matches = matcher(pattern);
    const found = [roots, folders.filter((one) => !called.has(one))]
      .map((names) => names.filter(matches))
      .find(({ length }) => length);
    if (found) return found;
    const detail = `${JSON.stringify(pattern)} matches no folder with configuration files.${didYouMean(pattern, roots)}`;
    throw new DiagnosticError(error("No such root", detail));
  };
  const names = patterns ? (await Promise.all(patterns.map(named))).flat().sort(compareStrings) : roots;
  if (names.length === 0) {
    const detail = `No folder at or below ${directory} declares a backend. Give each root a backend block, or name them with -root.`;
    throw new DiagnosticError(error("No roots", detail));
  }
  const chosen = new Map(names.map((name) => [name, modules.get(name)?.value]));
  return { chosen, leftOut: roots.filter((name) => !chosen.has(name)) };
}

/** `*` stands for any part of one folder's name. */
function matcher(pattern: string): (name: string) => boolean {
  const parts = posix.normalize(pattern.replaceAll(sep, "/")).replace(/\/$/, "").split(/\*+/);
  const expression = new RegExp(`^${parts.map((part) => part.replace(/\W/g, "\\$&")).join("[^/]*")}$`);
  return (name) => name !== "." && expression.test(name);
}
