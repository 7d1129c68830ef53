import { createWriteStream } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import type { Entry, Options, ZipFile } from "yauzl";
import { fail, messageOf } from "../failure.js";

/** The reader refuses absolute names and `..`. A link becomes a plain file, so nothing is written through one. */
export async function unzip(archive: string, target: string, signal?: AbortSignal): Promise<void> {
  const { open } = await import("yauzl");
  await mkdir(target, { recursive: true });
  let zip: ZipFile | undefined;
  try {
    const opened = (zip = await promisify<string, Options, ZipFile>(open)(archive, { lazyEntries: true }));
    await new Promise((resolve, reject) => {
      opened.on("error", reject).on("end", resolve);
      opened.on("entry", (entry: Entry) => {
        write(opened, entry, target, signal).then(() => opened.readEntry(), reject);
      });
      opened.readEntry();
    });
  } catch (thrown) {
    fail("Archive cannot be unpacked", `Unpacking the zip file failed: ${messageOf(thrown)}.`);
  } finally {
    zip?.close();
  }
}

async function write(zip: ZipFile, entry: Entry, target: string, signal?: AbortSignal): Promise<void> {
  const path = join(target, entry.fileName);
  const isFolder = entry.fileName.endsWith("/");
  await mkdir(isFolder ? path : dirname(path), { recursive: true });
  if (isFolder) return;
  const mode = (entry.externalFileAttributes >>> 16) & 0o111 ? 0o755 : 0o644;
  const content = await promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
  await pipeline(content, createWriteStream(path, { mode, highWaterMark: 2 ** 20 }), { signal });
}
