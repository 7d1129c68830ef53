import { mkdir, realpath, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isDirectory, linkOrCopy, moveIntoPlace, withStaging } from "../disk.js";
import type { InstallOptions, PackageId } from "../options.js";
import { withCacheLock } from "./cache-lock.js";
import type { Catalog } from "./catalog.js";
import { anyMatch } from "./hash.js";
import { executableIn, installedRoot, packageDirectory } from "./layout.js";
import { obtain, type Obtained } from "./obtain.js";
import type { PackageHashes, Verdicts } from "./verdicts.js";

export interface Placing {
  readonly options: InstallOptions;
  readonly catalog: Catalog;
  readonly verdicts: Verdicts;
}

/** Makes a package present in the working directory, and gives the hashes to add to `locked`. */
export async function placePackage(
  id: PackageId,
  locked: readonly string[],
  placing: Placing,
): Promise<readonly string[]> {
  const { options, verdicts } = placing;
  const { cliConfig, onEvent, signal } = options;
  const installed = locked.length > 0 && (await hashesAt(packageDirectory(installedRoot(options), id), id, verdicts));
  if (installed && anyMatch(installed, locked)) {
    onEvent?.({ kind: "reusing", ...id, from: "installed" });
    return [installed[0]];
  }
  const cached = cliConfig.pluginCache && packageDirectory(cliConfig.pluginCache, id);
  const place = (): Promise<readonly string[]> => placeAfresh(id, locked, cached, placing);
  return cached ? withCacheLock(cached, signal, place) : place();
}

async function placeAfresh(
  id: PackageId,
  locked: readonly string[],
  cached: string | undefined,
  { options, catalog, verdicts }: Placing,
): Promise<readonly string[]> {
  const { cliConfig, onEvent, signal } = options;
  const root = installedRoot(options);
  const target = packageDirectory(root, id);
  // Without a locked hash to hold it against, a cached copy is fetched again, to learn every platform's hashes.
  if (cached && (locked.length > 0 || cliConfig.pluginCacheMayBreakLockFile)) {
    const hashes = await hashesAt(cached, id, verdicts);
    if (hashes && (locked.length === 0 || anyMatch(hashes, locked))) {
      await link(cached, target, root);
      onEvent?.({ kind: "reusing", ...id, from: "cache" });
      return [hashes[0]];
    }
  }

  const offer = await catalog.offer(id);
  onEvent?.({ kind: "installing", ...id });
  const toLock = await withStaging(cliConfig.pluginCache ?? root, async (staging) => {
    const obtained = await obtain({ id, offer, locked, staging, verdicts, signal });
    if (!obtained.archive) await link(obtained.directory, target, root);
    else if (!cached) await moveIntoPlace(obtained.directory, target);
    else {
      await addToCache(obtained, cached, id, verdicts);
      await link(cached, target, root);
    }
    return obtained.toLock;
  });
  onEvent?.({ kind: "installed", ...id, authentication: offer.authentication });
  return toLock;
}

/** Nothing if there is no usable package, for whatever reason: installing it again is the cure. */
async function hashesAt(directory: string, id: PackageId, verdicts: Verdicts): Promise<PackageHashes | undefined> {
  try {
    executableIn(directory, id.provider);
    return await verdicts.hashesOf(directory);
  } catch {
    return undefined;
  }
}

/** A package appears whole by one rename, and an equal one that another run may be using is kept. */
async function addToCache(
  { directory, hashes }: Obtained,
  cached: string,
  id: PackageId,
  verdicts: Verdicts,
): Promise<void> {
  await mkdir(dirname(cached), { recursive: true });
  try {
    await rename(directory, cached);
  } catch {
    if ((await hashesAt(cached, id, verdicts))?.[0] === hashes[0]) await verdicts.hashesOf(cached, hashes.slice(1));
    else await moveIntoPlace(directory, cached);
  }
}

async function link(source: string, target: string, root: string): Promise<void> {
  // The mirror or the cache may be this very folder.
  if (isDirectory(target) && (await realpath(target)) === (await realpath(source))) return;
  await withStaging(root, async (staging) => {
    const staged = join(staging, "link");
    await linkOrCopy(source, staged);
    await moveIntoPlace(staged, target);
  });
}
