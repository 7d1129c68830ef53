import { readdirSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { fail } from "../failure.js";

export interface Listing {
  readonly names: readonly string[];
  /** Differs after any change to a file: a user can set a file's other times back, but not its ctime. */
  readonly stamp: string;
  readonly changedAt: number;
}

const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

export function listPackage(directory: string): Listing {
  const names: string[] = [];
  const visit = (prefix: string): void => {
    for (const entry of readdirSync(join(directory, prefix), { withFileTypes: true })) {
      if (entry.isDirectory()) visit(`${prefix}${entry.name}/`);
      else names.push(prefix + entry.name);
    }
  };
  visit("");
  names.sort(byBytes);
  let changedAt = 0;
  const stamps = names.map((name) => {
    const stat = statSync(join(directory, name), { bigint: true });
    if (!stat.isFile() || name.includes("\n")) {
      fail("Special file in a provider's package", `${JSON.stringify(name)} in ${directory} is not an ordinary file.`);
    }
    changedAt = Math.max(changedAt, Number(stat.ctimeMs));
    return [name, stat.size, stat.mtimeNs, stat.ctimeNs, stat.dev, stat.ino].join(" ");
  });
  return { names, stamp: stamps.join("\n"), changedAt };
}

export async function digestOf(path: string, algorithm = "sha256", signal?: AbortSignal): Promise<string> {
  const hash = (await import("node:crypto")).createHash(algorithm);
  const buffer = Buffer.allocUnsafe(2 ** 20);
  const file = await open(path);
  try {
    for (let length; (length = (await file.read(buffer, 0, buffer.length)).bytesRead) > 0;) {
      signal?.throwIfAborted();
      hash.update(buffer.subarray(0, length));
    }
  } finally {
    await file.close();
  }
  return hash.digest("hex");
}

/**
 * The `h1:` scheme: the SHA-256 of what `sha256sum` prints for the sorted files. Among a zip's entries a folder counts
 * as an empty file, so such a zip has another hash than what it unpacks to.
 */
export async function hashFiles(directory: string, names: readonly string[], signal?: AbortSignal): Promise<string> {
  const { createHash } = await import("node:crypto");
  const hash = createHash("sha256");
  for (const name of names.toSorted(byBytes)) {
    const digest = name.endsWith("/")
      ? createHash("sha256").digest("hex")
      : await digestOf(join(directory, name), "sha256", signal);
    hash.update(`${digest}  ${name}\n`);
  }
  return `h1:${hash.digest("base64")}`;
}

/** The hashes whose schemes can be checked. */
export function knownHashes(hashes: readonly string[] = []): string[] {
  return hashes.filter((hash) => /^(h1|zh):/.test(hash));
}

export function anyMatch(actual: readonly string[], expected: readonly string[]): boolean {
  return actual.some((hash) => expected.includes(hash));
}
