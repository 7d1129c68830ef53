// Rewrites a state file in place. A rename would be simpler, but an OpenTofu that waits for the lock keeps the old
// inode, and its work would go into a file with no name.
import { closeSync, fdatasyncSync, fstatSync, ftruncateSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { makePrivate, openIfPresent, readAll, writeAll, writeDurably } from "../disk.js";
import { errorCode } from "../failure.js";

/** The first byte while a file is being rewritten. Without it, a mix of two states could pass for a whole one. */
const TORN = 0;
const PADDING = 0x20;
const READ_ATTEMPTS = 20;

/** `.terraform.tfstate.SUFFIX`, beside the state. */
export function companionPath(path: string, suffix: string): string {
  return join(dirname(path), `.${basename(path).replace(/^\./, "")}.${suffix}`);
}

function readRepairCopy(path: string): Buffer | undefined {
  try {
    return readFileSync(companionPath(path, "repair"));
  } catch (cause) {
    if (errorCode(cause) === "ENOENT") return undefined;
    throw cause;
  }
}

/** Padding that had not reached the disk when the power failed reads as zeros. */
function withoutPadding(stored: Buffer): Buffer {
  return stored.subarray(0, stored.findLastIndex((byte) => byte !== PADDING && byte !== 0) + 1);
}

/** What the file stands for, which is just what it holds unless a write is unfinished. */
function wholeState(path: string, stored: Buffer): Buffer {
  const unfinished = stored[0] === TORN || stored.at(-1) === PADDING || stored.at(-1) === 0;
  const copy = unfinished && readRepairCopy(path);
  if (!copy) return stored;
  return stored[0] === TORN ? copy : withoutPadding(stored);
}

/** The whole state, taken from the repair copy if the file is torn. It needs no lock. */
export function readStateFile(path: string, held?: number): Buffer | undefined {
  const descriptor = held ?? openIfPresent(path, "r");
  if (descriptor === undefined) return undefined;
  try {
    const changedAt = (): bigint => fstatSync(descriptor, { bigint: true }).ctimeNs;
    for (let attempt = 1; ; attempt++) {
      const before = changedAt();
      const bytes = wholeState(path, readAll(descriptor));
      const settled = before === changedAt() && bytes[0] !== TORN;
      if (settled || attempt === READ_ATTEMPTS) return bytes.length > 0 ? bytes : undefined;
    }
  } finally {
    if (held === undefined) closeSync(descriptor);
  }
}

function cutTo(descriptor: number, length: number): void {
  ftruncateSync(descriptor, length);
  fdatasyncSync(descriptor);
}

function overwrite(descriptor: number, bytes: Uint8Array): void {
  writeAll(descriptor, Uint8Array.of(TORN), 0);
  fdatasyncSync(descriptor);
  writeAll(descriptor, bytes.subarray(1), 1);
  cutTo(descriptor, bytes.length);
  writeAll(descriptor, bytes.subarray(0, 1), 0);
  fdatasyncSync(descriptor);
}

/** Finishes a write that a crash cut short, and removes a repair copy that is no longer needed. */
export function repairStateFile(path: string, descriptor: number): void {
  const copy = readRepairCopy(path);
  if (!copy) return;
  const stored = readAll(descriptor);
  if (stored[0] === TORN) overwrite(descriptor, copy);
  else cutTo(descriptor, withoutPadding(stored).length);
  rmSync(companionPath(path, "repair"));
}

export function writeStateFile(path: string, descriptor: number, bytes: Uint8Array): void {
  repairStateFile(path, descriptor);
  makePrivate(descriptor);
  const copy = companionPath(path, "repair");
  const { size } = fstatSync(descriptor);
  try {
    writeDurably(copy, bytes);
    // Trailing spaces claim the room while the old state is still whole.
    if (bytes.length > size) writeAll(descriptor, Buffer.alloc(bytes.length - size, PADDING), size);
  } catch (cause) {
    cutTo(descriptor, size);
    rmSync(copy, { force: true });
    throw cause;
  }
  overwrite(descriptor, bytes);
  rmSync(copy);
}
