import { readFileSync, readdirSync, statSync } from "node:fs";

/** The files that functions may read. Paths are absolute. Any other trouble than absence is thrown. */
export interface Files {
  /** What is at a path, following symbolic links; nothing if it does not exist. */
  kind(path: string): "file" | "directory" | "other" | undefined;
  /** Nothing if the file does not exist. */
  read(path: string): Uint8Array | undefined;
  /** The names in a directory. */
  list(path: string): readonly string[];
}

/** The real file system, which functions read unless they are given other `files`. */
export const disk: Files = {
  kind(path) {
    const found = statSync(path, { throwIfNoEntry: false });
    return found && (found.isFile() ? "file" : found.isDirectory() ? "directory" : "other");
  },
  read(path) {
    try {
      return readFileSync(path);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }
  },
  list: (path) => readdirSync(path),
};
