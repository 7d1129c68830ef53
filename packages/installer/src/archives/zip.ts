import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, open } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import type { Entry, Options, RandomAccessReader, ZipFile } from "yauzl";
import { fail, messageOf } from "../failure.js";

const END_SIGNATURE = "PK\x05\x06";
const [END_LENGTH, LONGEST_TAIL] = [22, 65 * 1024];

/**
 * Gives the entries' names, a folder's with its slash. Absolute names and `..` are refused. A link becomes a plain
 * file, so nothing is written through one.
 */
export async function unzip(archive: string, target: string, signal?: AbortSignal): Promise<string[]> {
  const { fromRandomAccessReader, RandomAccessReader, validateFileName } = await import("yauzl");
  class Reader extends RandomAccessReader {
    override _readStreamForRange(start: number, end: number): Readable {
      return createReadStream(archive, { start, end: end - 1, highWaterMark: 2 ** 20 });
    }
  }
  await mkdir(target, { recursive: true });
  const names: string[] = [];
  try {
    const read = promisify<RandomAccessReader, number, Options, ZipFile>(fromRandomAccessReader);
    const zip = await read(new Reader(), await unpaddedSize(archive), { lazyEntries: true, decodeStrings: false });
    await new Promise((resolve, reject) => {
      zip.on("error", reject).on("end", resolve);
      zip.on("entry", (entry: Entry) => {
        // Many programs write UTF-8 without the flag that says so.
        const name = entry.fileNameRaw.toString().replaceAll("\\", "/");
        const fault = validateFileName(name);
        if (fault) return reject(new Error(fault));
        names.push(name);
        write(zip, entry, join(target, name), name.endsWith("/"), signal).then(() => zip.readEntry(), reject);
      });
      zip.readEntry();
    });
  } catch (thrown) {
    fail("Archive cannot be unpacked", `Unpacking the zip file failed: ${messageOf(thrown)}.`);
  }
  return names;
}

/** Where the closing record ends. `bsdtar` and some servers pad a zip file beyond it, which the reader would refuse. */
async function unpaddedSize(archive: string): Promise<number> {
  const file = await open(archive);
  try {
    const { size } = await file.stat();
    const tail = Buffer.alloc(Math.min(size, LONGEST_TAIL));
    await file.read(tail, 0, tail.length, size - tail.length);
    const at = tail.length < END_LENGTH ? -1 : tail.lastIndexOf(END_SIGNATURE, -END_LENGTH);
    return at < 0
      ? size
      : Math.min(size, size - tail.length + at + END_LENGTH + tail.readUInt16LE(at + END_LENGTH - 2));
  } finally {
    await file.close();
  }
}

async function write(zip: ZipFile, entry: Entry, path: string, isFolder: boolean, signal?: AbortSignal): Promise<void> {
  await mkdir(isFolder ? path : dirname(path), { recursive: true });
  if (isFolder) return;
  const mode = (entry.externalFileAttributes >>> 16) & 0o111 ? 0o755 : 0o644;
  const content = await promisify<Entry, Readable>(zip.openReadStream.bind(zip))(entry);
  await pipeline(content, createWriteStream(path, { mode, highWaterMark: 2 ** 20 }), { signal });
}
