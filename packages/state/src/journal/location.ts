import { existsSync, mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { syncDirectory } from "../disk.js";
import { errorCode } from "../failure.js";
import type { StateStore } from "../stores/store.js";
import { checksumOf } from "./checksum.js";

function pathIn(directory: string, key: string, extension: string): string {
  return join(directory, `${key.replace(/[^\w.-]+/g, "_").slice(-60)}-${checksumOf(Buffer.from(key))}.${extension}`);
}

/** Where one store's files may be, the preferred place first. Relative paths let a whole folder be moved. */
export function pathsOf(store: StateStore, directories: readonly string[], extension: "journal" | "doubts"): string[] {
  return directories.map((directory) =>
    pathIn(directory, store.path ? relative(directory, store.path) : store.id, extension),
  );
}

/** The journals that a store has. Format 1 named a local store's by its id. */
export function existingJournals(store: StateStore, directories: readonly string[]): string[] {
  const formatOne = directories.slice(0, 1).map((directory) => pathIn(directory, store.id, "journal"));
  return [...new Set([...formatOne, ...pathsOf(store, directories, "journal")])].filter((path) => existsSync(path));
}

/** Does something that writes a new file, at the first of the paths that will take it. */
export function atFirstWritable<T>(paths: readonly string[], create: (path: string) => T): T {
  let refusal: unknown;
  for (const path of paths) {
    try {
      const made = mkdirSync(dirname(path), { recursive: true });
      if (made) syncDirectory(dirname(made));
      return create(path);
    } catch (cause) {
      if (isTaken(cause)) throw cause;
      refusal ??= cause;
    }
  }
  throw refusal;
}

/** Whether a file could not be made because another run has made it. */
export function isTaken(cause: unknown): boolean {
  return errorCode(cause) === "EEXIST" && (cause as NodeJS.ErrnoException).syscall === "open";
}
