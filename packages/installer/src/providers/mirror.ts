import { mkdir, rename } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import type { ProviderSource } from "@yuba/addresses";
import { diagnosticsOf, distinct, hasErrors, type Result } from "@yuba/diagnostics";
import { resolvePath } from "@yuba/paths";
import { remembered } from "../concurrency.js";
import { withStaging, writeWhole } from "../disk.js";
import type { PackageId } from "../options.js";
import { Catalog, method } from "./catalog.js";
import { hashFiles } from "./hash.js";
import { archiveName } from "./layout.js";
import { readLockFile } from "./lock-file.js";
import { forEachPackage, type PlatformOptions } from "./platforms.js";
import { neededProviders } from "./requirements.js";
import { packagesIn } from "./sources/filesystem.js";

/** What `mirrorProviders` takes. */
export interface MirrorOptions extends PlatformOptions {
  /** The mirror's folder. What it already holds is kept. */
  readonly target: string;
}

/** Copies the required providers from their registries to a folder that serves as a filesystem or network mirror. */
export async function mirrorProviders(options: MirrorOptions): Promise<Result<readonly PackageId[]>> {
  const { value: locks, diagnostics: reading } = await readLockFile(options.directory);
  if (hasErrors(reading)) return { value: [], diagnostics: reading };
  const target = resolvePath(options.directory, options.target);
  const work = {
    options,
    providers: neededProviders(options),
    locks,
    catalog: new Catalog([method("direct")], options),
    scratch: target,
  };
  const mirrored: PackageId[] = [];
  const hashes = new Map<string, string>();
  const diagnostics = await forEachPackage(work, async (id, obtained) => {
    const path = join(target, id.provider, archiveName(id));
    await mkdir(dirname(path), { recursive: true });
    await rename(obtained.archive!, path);
    hashes.set(
      path,
      obtained.hashes.findLast((hash) => hash.startsWith("h1:"))!,
    );
    mirrored.push(id);
  });
  try {
    for (const provider of new Set(mirrored.map((id) => id.provider))) await writeIndexes(target, provider, hashes);
  } catch (thrown) {
    diagnostics.push(...diagnosticsOf(thrown));
  }
  return { value: mirrored, diagnostics: distinct(diagnostics) };
}

/** The network mirror protocol's documents, for every archive that the folder has of one provider. */
async function writeIndexes(root: string, provider: ProviderSource, known: ReadonlyMap<string, string>): Promise<void> {
  const folder = join(root, provider);
  const versions = new Map<string, Record<string, unknown>>();
  for (const { version, platform, location } of packagesIn(root, provider)) {
    if (location.kind !== "archive") continue;
    const hash = known.get(location.path) ?? (await hashArchive(location.path, root));
    const url = relative(folder, location.path).replaceAll("\\", "/");
    remembered(versions, version, (): Record<string, unknown> => ({}))[platform] = { hashes: [hash], url };
  }
  const write = (name: string, document: unknown): Promise<void> =>
    writeWhole(join(folder, `${name}.json`), JSON.stringify(document, undefined, 2));
  for (const [version, archives] of versions) await write(version, { archives });
  await write("index", { versions: Object.fromEntries([...versions.keys()].sort().map((version) => [version, {}])) });
}

function hashArchive(archive: string, scratch: string): Promise<string> {
  return withStaging(scratch, async (staging) => {
    const { unzip } = await import("../archives/zip.js");
    return hashFiles(staging, await unzip(archive, staging));
  });
}
