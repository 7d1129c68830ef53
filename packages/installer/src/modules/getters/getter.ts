import { join } from "node:path";
import { ARCHIVE_FORMATS, unpack } from "../../archives/unpack.js";
import { fail, failAs } from "../../failure.js";
import type { Http } from "../../net/http.js";
import type { InstallOptions } from "../../options.js";
import { digestOf } from "../../providers/hash.js";

export interface Getting {
  /** Without a method such as `git::`, and without a subdirectory. */
  readonly url: string;
  /** The folder to make. */
  readonly into: string;
  /** For scratch files. */
  readonly staging: string;
  readonly options: InstallOptions;
  readonly http: Http;
}

/** Makes the folder, or gives another source to get it from. */
export type Getter = (getting: Getting) => Promise<string | undefined>;

export function parseUrl(text: string): URL {
  return URL.canParse(text)
    ? new URL(text)
    : failAs("invalid-input", "Invalid module source", "The source is not a valid URL.");
}

/** Takes parameters out of a query, and leaves the others byte for byte, as a signed URL needs. */
export function withoutParameters(url: URL, names: readonly string[]): URL {
  const kept = url.search
    .slice(1)
    .split("&")
    .filter((pair) => !names.includes(pair.split("=")[0]!));
  return Object.assign(new URL(url), { search: kept.join("&") });
}

/** From the `archive` parameter, or else the file's name. */
export function archiveFormat(url: URL): string | undefined {
  const asked = url.searchParams.get("archive");
  if (!asked) return ARCHIVE_FORMATS.find((format) => url.pathname.endsWith(`.${format}`));
  if (asked === "false") return undefined;
  if (ARCHIVE_FORMATS.includes(asked)) return asked;
  return failAs("unsupported", "Unsupported archive format", `"${asked}" is not one of ${ARCHIVE_FORMATS.join(", ")}.`);
}

const ALGORITHMS: Readonly<Record<number, string>> = { 32: "md5", 40: "sha1", 64: "sha256", 128: "sha512" };

/** Has `save` fetch an archive, holds it against the `checksum` parameter, and unpacks it. */
export async function getArchive(
  { url, into, staging, options }: Getting,
  format: string,
  save: (file: string) => Promise<void>,
): Promise<undefined> {
  const file = join(staging, "archive");
  await save(file);
  const checksum = parseUrl(url).searchParams.get("checksum");
  if (checksum) {
    const [, expected = ""] = /^(?:(?:md5|sha1|sha256|sha512):)?([\da-f]+)$/.exec(checksum.toLowerCase()) ?? [];
    const algorithm = ALGORITHMS[expected.length];
    if (!algorithm)
      failAs("unsupported", "Unsupported checksum", 'Write the checksum as "sha256:HEX", or with md5, sha1 or sha512.');
    const actual = await digestOf(file, algorithm, options.signal);
    if (actual !== expected)
      fail("Module archive is corrupt", `Its ${algorithm} checksum is ${actual}, not ${expected}.`);
  }
  await unpack(file, format, into, options);
  return undefined;
}
