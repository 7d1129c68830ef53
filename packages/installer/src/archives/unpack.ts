import { mkdir, rename } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { ReadEntry } from "tar";
import { isWithin } from "../disk.js";
import { fail, messageOf } from "../failure.js";
import { run, type RunOptions } from "../run.js";
import { unzip } from "./zip.js";

export const ARCHIVE_FORMATS = ["zip", "tar", "tar.gz", "tgz", "tar.bz2", "tar.tbz2", "tbz2", "tar.xz", "txz"];

/** `archive` is a scratch file, which may be used up. */
export async function unpack(archive: string, format: string, target: string, options: RunOptions): Promise<void> {
  if (format === "zip") return unzip(archive, target, options.signal);
  const [program, suffix] = format.endsWith("bz2") ? ["bzip2", ".bz2"] : format.endsWith("xz") ? ["xz", ".xz"] : [];
  if (program) {
    await rename(archive, archive + suffix);
    await run(program, ["-d", archive + suffix], options);
  }
  await untar(archive, target);
}

async function untar(file: string, target: string): Promise<void> {
  const { extract } = await import("tar");
  await mkdir(target, { recursive: true });
  let fault: string | undefined;
  const filter = (name: string, entry: unknown): boolean => {
    const { type, linkpath } = entry as ReadEntry;
    const path = resolve(target, name);
    const linked = linkpath ? resolve(type === "Link" ? target : dirname(path), linkpath) : path;
    if (!isWithin(target, path) || !isWithin(target, linked))
      fault ??= `${JSON.stringify(name)} leads outside its folder`;
    return fault === undefined;
  };
  try {
    // Synchronous, so that nothing is still being written when a failure is cleaned up.
    extract({
      file,
      cwd: target,
      sync: true,
      preserveOwner: false,
      filter,
      onwarn: (_, text) => (fault ??= messageOf(text)),
    });
  } catch (thrown) {
    fault ??= messageOf(thrown);
  }
  if (fault !== undefined) fail("Archive cannot be unpacked", `Unpacking the tar file failed: ${fault}.`);
}
