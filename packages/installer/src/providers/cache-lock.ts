import { closeSync, mkdirSync, openSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLockFile } from "@yuba/state";
import { codeOf } from "../failure.js";

const PAUSE_MS = 50;

/** Holds the lock that OpenTofu takes on a package of the plugin cache, which it unpacks in place. */
export async function withCacheLock<T>(
  directory: string,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  const descriptor = openLock(`${directory}.lock`);
  if (descriptor === undefined) return work();
  try {
    while (!tryLockFile(descriptor)) await sleep(PAUSE_MS, undefined, { signal });
    return await work();
  } finally {
    closeSync(descriptor);
  }
}

/** Nothing for a cache that this user may only read. */
function openLock(path: string): number | undefined {
  try {
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, "a+", 0o644);
  } catch (thrown) {
    if (codeOf(thrown) === "EACCES" || codeOf(thrown) === "EROFS") return undefined;
    throw thrown;
  }
}
