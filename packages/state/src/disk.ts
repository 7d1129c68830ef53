// The few file operations that the local store and the journal share.
import {
  closeSync,
  constants,
  existsSync,
  fchmodSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readSync,
  statSync,
  writeSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { DiagnosticError, errorOf } from "@yuba/diagnostics";
import { errorCode } from "./failure.js";

export const PRIVATE = 0o600;

export function openIfPresent(path: string, flags: string): number | undefined {
  try {
    return openSync(path, flags);
  } catch (cause) {
    if (["ENOENT", "ENOTDIR"].includes(errorCode(cause) ?? "")) return undefined;
    throw cause;
  }
}

export function readAll(descriptor: number): Buffer {
  const bytes = Buffer.allocUnsafe(fstatSync(descriptor).size);
  let length = 0;
  while (length < bytes.length) {
    const read = readSync(descriptor, bytes, length, bytes.length - length, length);
    if (read === 0) break;
    length += read;
  }
  return bytes.subarray(0, length);
}

export function writeAll(descriptor: number, bytes: Uint8Array, position: number): void {
  for (let done = 0; done < bytes.length;) {
    done += writeSync(descriptor, bytes, done, bytes.length - done, position + done);
  }
}

/** Shuts others out of a file, and its group too unless the group may write it, as a team that shares a state does. */
export function makePrivate(descriptor: number): void {
  const { mode } = fstatSync(descriptor);
  const kept = mode & (mode & 0o020 ? 0o770 : 0o700);
  try {
    if (kept !== (mode & 0o777)) fchmodSync(descriptor, kept);
  } catch {
    // Another user's file, or a file system without modes.
  }
}

/** Makes a new name in a directory survive a loss of power. */
export function syncDirectory(directory: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(directory, "r");
    fsyncSync(descriptor);
  } catch {
    // Windows and some network file systems cannot sync a directory.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Writes a private file and waits until it is on the disk. */
export function writeDurably(path: string, bytes: Uint8Array): void {
  const descriptor = openSync(path, constants.O_WRONLY | constants.O_CREAT, PRIVATE);
  try {
    const regular = fstatSync(descriptor).isFile();
    if (regular) makePrivate(descriptor);
    writeAll(descriptor, bytes, 0);
    if (!regular) return;
    ftruncateSync(descriptor, bytes.length);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  syncDirectory(dirname(path));
}

function addonHome(): string {
  try {
    return dirname(require.resolve("fs-native-extensions"));
  } catch {
    const detail = `Locking files needs a native addon, which a bundle cannot hold. Beside the bundle, run:\n  npm install fs-native-extensions@1.5.0`;
    throw new DiagnosticError(errorOf("missing-package", "Native addon is not installed", detail));
  }
}

/** Loaded by its path, since the library's own search for it takes 30 ms. The version is pinned, so the path holds. */
function lockingAddon(): { tryLock(descriptor: number, offset: number, length: number, exclusive: boolean): void } {
  const path = join(addonHome(), "prebuilds", `${process.platform}-${process.arch}`, "fs-native-extensions.node");
  if (!existsSync(path)) throw new Error(`files cannot be locked on ${process.platform} ${process.arch}`);
  return require(path) as ReturnType<typeof lockingAddon>;
}

/**
 * Takes an `fcntl` lock, which OpenTofu honours. It belongs to the open file rather than the process, so it also keeps
 * out another engine in this process, and it ends when the descriptor closes, however that comes about.
 */
export function tryLock(descriptor: number, shared = false): boolean {
  const addon = lockingAddon();
  try {
    // Windows keeps readers out of a locked range, so there it is one byte past any end, which OpenTofu's range includes.
    const [offset, length] = process.platform === "win32" ? [2 ** 48, 1] : [0, 0];
    addon.tryLock(descriptor, offset, length, !shared);
    return true;
  } catch (cause) {
    if (["EAGAIN", "EACCES", "EBUSY"].includes(errorCode(cause) ?? "")) return false;
    throw cause;
  }
}

/** Whether a path still names an open file: whoever held its lock before may have removed it. */
export function stillAt(descriptor: number, path: string): boolean {
  return statSync(path, { throwIfNoEntry: false, bigint: true })?.ino === fstatSync(descriptor, { bigint: true }).ino;
}
