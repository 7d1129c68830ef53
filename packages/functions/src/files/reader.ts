import { join, resolve } from "node:path";
import { isLarge, quoteString, stringValue, type StringValue } from "@yuba/values";
import { fail, failQuoting } from "../define.js";
import { utf8Text } from "../encoding/bytes.js";
import type { Files } from "./disk.js";
import { cleanPath } from "./paths.js";

const TROUBLES = new Map([
  ["EISDIR", "it is a directory"],
  ["EACCES", "permission is denied"],
  ["ENOTDIR", "part of its path is not a directory"],
]);

const MOST_KEPT = 16;

/** Finds and reads the file that a function's first argument names, with errors that a user can act on. */
export class FileReader {
  readonly files: Files;
  readonly baseDirectory: string;
  readonly #homeDirectory: string | undefined;
  readonly #lastRead = new Map<string, { readonly bytes: Uint8Array; readonly value: StringValue }>();

  constructor(files: Files, baseDirectory: string, homeDirectory: string | undefined) {
    this.files = files;
    this.baseDirectory = baseDirectory;
    this.#homeDirectory = homeDirectory;
  }

  expandHome(path: string): string {
    if (!path.startsWith("~")) return path;
    if (!/^~(?:$|[/\\])/.test(path)) fail("only your own home directory can be written with a tilde", 0);
    return cleanPath(join(this.#homeDirectory ?? fail("the home directory is not known", 0), path.slice(1)));
  }

  #access<T>(path: string, access: (absolute: string) => T): T {
    // As in OpenTofu, `link/..` is shortened as text here. Another file's content would be a change to plan.
    const absolute = resolve(this.baseDirectory, this.expandHome(path));
    try {
      return access(absolute);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      return failQuoting(`cannot read ${quoteString(path)}: ${TROUBLES.get(code ?? "") ?? code ?? message}`, 0);
    }
  }

  exists(path: string): boolean {
    const kind = this.#access(path, (absolute) => this.files.kind(absolute));
    if (kind === undefined || kind === "file") return kind === "file";
    return failQuoting(
      `${quoteString(path)} is ${kind === "directory" ? "a directory" : "a device, pipe or socket"}, not a file`,
      0,
    );
  }

  bytes(path: string): Uint8Array {
    return (
      this.#access(path, (absolute) => this.files.read(absolute)) ??
      failQuoting(
        `there is no file at ${quoteString(path)}; if a resource creates it, use an attribute of that resource instead`,
        0,
      )
    );
  }

  /** A large file that is read again unchanged gives the very same value, so that work on it is not repeated. */
  text(path: string): StringValue {
    const bytes = this.bytes(path);
    const last = this.#lastRead.get(path);
    if (last && Buffer.compare(last.bytes, bytes) === 0) return last.value;
    const value = stringValue(
      utf8Text(bytes) ??
        failQuoting(
          `${quoteString(path)} is not UTF-8 text; save it as UTF-8, or read it with filebase64 or hash it with filesha256`,
          0,
        ),
    );
    if (this.#lastRead.size >= MOST_KEPT) this.#lastRead.clear();
    if (isLarge(value)) this.#lastRead.set(path, { bytes, value });
    return value;
  }
}
