import { join } from "node:path";
import { readText, writeWhole } from "../disk.js";
import { hashFiles, listPackage } from "./hash.js";

/** A package's `h1:` hash, and those of the archive that it was seen to come from. */
export type PackageHashes = readonly [files: string, ...archive: string[]];

const FORMAT = 1;
const MOST_KEPT = 200;
/** File times advance in ticks, so a second write within one tick would leave the same stamp. */
const CLOCK_TICK_MS = 15;

/** Remembers the hashes of packages by their files' sizes, times and inodes. Losing it only costs time. */
export class Verdicts {
  readonly #path: string;
  readonly #signal: AbortSignal | undefined;
  readonly #known: Map<string, PackageHashes>;
  #changed = false;

  constructor({ dataDirectory, signal }: { dataDirectory: string; signal?: AbortSignal }) {
    this.#path = join(dataDirectory, "yuba", "verified-providers.json");
    this.#signal = signal;
    this.#known = load(this.#path);
  }

  /** `archiveHashes` say which archive the folder has just been unpacked from. */
  async hashesOf(directory: string, archiveHashes: readonly string[] = []): Promise<PackageHashes> {
    const { names, stamp, changedAt } = listPackage(directory);
    const known = this.#known.get(stamp);
    if (known && archiveHashes.length === 0) return known;
    if (Math.abs(Date.now() - changedAt) < CLOCK_TICK_MS) await new Promise((done) => setTimeout(done, CLOCK_TICK_MS));
    const hash = known?.[0] ?? (await hashFiles(directory, names, this.#signal));
    const hashes: PackageHashes = [hash, ...archiveHashes];
    this.#known.set(stamp, hashes);
    this.#changed = true;
    return hashes;
  }

  async save(): Promise<void> {
    if (!this.#changed) return;
    const text = JSON.stringify({ format: FORMAT, packages: [...this.#known].slice(-MOST_KEPT) });
    // A read-only working directory must still be able to plan.
    await writeWhole(this.#path, text).catch(() => undefined);
  }
}

function load(path: string): Map<string, PackageHashes> {
  try {
    const saved = JSON.parse(readText(path) ?? "{}") as { format?: number; packages: [string, PackageHashes][] };
    return new Map(saved.format === FORMAT ? saved.packages.filter(([, [hash]]) => hash.startsWith("h1:")) : []);
  } catch {
    return new Map();
  }
}
