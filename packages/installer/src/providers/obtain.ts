import { chmod, realpath } from "node:fs/promises";
import { join } from "node:path";
import { fail } from "../failure.js";
import type { PackageId } from "../options.js";
import { anyMatch, digestOf, hashFiles } from "./hash.js";
import { executableIn } from "./layout.js";
import { LOCK_FILE } from "./lock-file.js";
import type { Offer } from "./sources/source.js";
import type { PackageHashes, Verdicts } from "./verdicts.js";

export interface Obtained {
  /** In the staging folder if the package came as an archive, and otherwise in its mirror. */
  readonly directory: string;
  readonly archive?: string;
  readonly hashes: PackageHashes;
  /** The hashes that this package adds to the lock file. */
  readonly toLock: readonly string[];
}

export interface Obtaining {
  readonly id: PackageId;
  readonly offer: Offer;
  /** If there are any, the package must match one. */
  readonly locked: readonly string[];
  readonly staging: string;
  readonly verdicts: Verdicts;
  readonly signal?: AbortSignal;
}

/** Downloads, unpacks and verifies a package, without installing it. */
export async function obtain({ id, offer, locked, staging, verdicts, signal }: Obtaining): Promise<Obtained> {
  const { location, expected, vouched } = offer;
  const corrupt = (): never =>
    fail(
      "Provider package is corrupt",
      `The package for ${id.platform} does not have the checksum that its source gives.`,
    );
  let [directory, archive]: [string, string?] = [join(staging, "package")];
  const archiveHashes: string[] = [];
  if (location.kind === "directory") {
    directory = await realpath(location.path);
  } else {
    archive = location.kind === "download" ? join(staging, "package.zip") : location.path;
    if (location.kind === "download") await location.save(archive);
    const archiveHash = `zh:${await digestOf(archive, "sha256", signal)}`;
    const decisive = expected.length > 0 && expected.every((hash) => hash.startsWith("zh:"));
    if (decisive && !expected.includes(archiveHash)) corrupt();
    const names = await (await import("../archives/zip.js")).unzip(archive, directory, signal);
    archiveHashes.push(archiveHash);
    // With nothing but plain names, the entries have the hash of the files.
    if (names.some((name) => /(^|\/)\.?(\/|$)/.test(name)))
      archiveHashes.push(await hashFiles(directory, names, signal));
  }
  const executable = executableIn(directory, id.provider);
  if (archive) await chmod(executable, 0o755);
  const hashes = await verdicts.hashesOf(directory, archiveHashes);
  if (expected.length > 0 && !anyMatch(hashes, expected)) corrupt();
  if (locked.length > 0 && !anyMatch(hashes, locked)) {
    const detail =
      `The package of ${id.version} for ${id.platform} matches none of the checksums in ${LOCK_FILE}. If they were ` +
      `recorded on another platform, run "yuba providers lock -platform=${id.platform}". Otherwise do not trust it.`;
    fail("Provider does not match the lock file", detail);
  }
  return {
    directory,
    archive,
    hashes,
    toLock: [hashes[0], ...hashes.filter((hash) => expected.includes(hash)), ...vouched],
  };
}
