import { createReadStream } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import type { ReadEntry } from "tar";
import { isWithin } from "../disk.js";
import { fail, messageOf } from "../failure.js";
import { run, type RunOptions } from "../run.js";
import { unzip } from "./zip.js";

export const ARCHIVE_FORMATS = ["zip", "tar", "tar.gz", "tgz", "tar.bz2", "tar.tbz2", "tbz2", "tar.xz", "txz"];

const SIGNATURES = { zip: "PK\x03\x04", "tar.bz2": "BZh", "tar.xz": "\xfd7zXZ" };

/** For an archive whose address does not say. The tar reader knows gzip by itself. */
export async function formatByContent(archive: string): Promise<string> {
  const start = (await buffer(createReadStream(archive, { end: 7 }))).toString("latin1");
  return Object.entries(SIGNATURES).find(([, signature]) => start.startsWith(signature))?.[0] ?? "tar";
}

/** `archive` is a scratch file, which may be used up. */
export async function unpack(archive: string, format: string, target: string, options: RunOptions): Promise<void> {
  if (format === "zip") {
    await unzip(archive, target, options.signal);
    return;
  }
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
