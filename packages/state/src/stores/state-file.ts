// Rewrites a state file in place. A rename would be simpler, but an OpenTofu that waits for the lock keeps the old
// inode, and its work would go into a file with no name.
import { closeSync, fdatasyncSync, fstatSync, ftruncateSync, readFileSync, readSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { makePrivate, openIfPresent, readAll, writeAll, writeDurably } from "../disk.js";
import { errorCode } from "../failure.js";

/** The first byte while a file is being rewritten. Without it, a mix of two states could pass for a whole one. */
const TORN = 0;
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

/** The whole state, taken from the repair copy if the file is torn. It needs no lock. */
export function readStateFile(path: string, held?: number): Buffer | undefined {
  const descriptor = held ?? openIfPresent(path, "r");
  if (descriptor === undefined) return undefined;
  try {
    const changedAt = (): bigint => fstatSync(descriptor, { bigint: true }).ctimeNs;
    for (let attempt = 1; ; attempt++) {
      const before = changedAt();
      const stored = readAll(descriptor);
      const bytes = stored[0] === TORN ? (readRepairCopy(path) ?? stored) : stored;
      if (before === changedAt() || attempt === READ_ATTEMPTS) return bytes.length > 0 ? bytes : undefined;
    }
  } finally {
    if (held === undefined) closeSync(descriptor);
  }
}

function overwrite(descriptor: number, bytes: Uint8Array): void {
  writeAll(descriptor, Uint8Array.of(TORN), 0);
  fdatasyncSync(descriptor);
  writeAll(descriptor, bytes.subarray(1), 1);
  ftruncateSync(descriptor, bytes.length);
  fdatasyncSync(descriptor);
  writeAll(descriptor, bytes.subarray(0, 1), 0);
  fdatasyncSync(descriptor);
}

/** Finishes a write that a crash cut short, and removes a repair copy that is no longer needed. */
export function repairStateFile(path: string, descriptor: number): void {
  const copy = readRepairCopy(path);
  if (!copy) return;
  const first = Buffer.alloc(1);
  if (readSync(descriptor, first, 0, 1, 0) === 1 && first[0] === TORN) overwrite(descriptor, copy);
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
    if (bytes.length > size) writeAll(descriptor, Buffer.alloc(bytes.length - size, " "), size);
  } catch (cause) {
    ftruncateSync(descriptor, size);
    rmSync(copy, { force: true });
    throw cause;
  }
  overwrite(descriptor, bytes);
  rmSync(copy);
}
