import { DEFAULT_REGISTRY, type ProviderSource } from "@yuba/addresses";
import { formatConstraints } from "@yuba/config";
import { Limiter } from "@yuba/dag";
import { diagnosticsOf, distinct, error, hasErrors, warning, type Diagnostic, type Result } from "@yuba/diagnostics";
import { CONCURRENT_DOWNLOADS } from "../concurrency.js";
import { explain } from "../failure.js";
import type { InstallOptions } from "../options.js";
import { Catalog, configuredMethods, method } from "./catalog.js";
import { knownHashes } from "./hash.js";
import { currentPlatform } from "./layout.js";
import {
  LOCK_FILE,
  makeLock,
  readLockFile,
  sameSelections,
  writeLockFile,
  type Lock,
  type Locks,
} from "./lock-file.js";
import { placePackage, type Placing } from "./place.js";
import { pluginDirectories } from "./plugin-directories.js";
import { aboutProvider, constraintsOf, neededProviders, overridesWarning, type ProviderNeeds } from "./requirements.js";
import { Verdicts } from "./verdicts.js";

/** What `installProviders` takes. */
export interface ProviderInstallOptions extends InstallOptions, ProviderNeeds {
  /** Choose the newest allowed versions, whatever is locked. */
  readonly upgrade?: boolean;
  readonly lockfile?: "readonly";
  /** Use only these mirrors, now and in later runs. `[""]` forgets them. */
  readonly pluginDirectories?: readonly string[];
}

/** Installs what is required, and records it in the lock file. After an error the lock file is as it was. */
export async function installProviders(options: ProviderInstallOptions): Promise<Result<Locks>> {
  const { value: before, diagnostics: reading } = await readLockFile(options.directory);
  const diagnostics = [...reading, ...overridesWarning(options.cliConfig)];
  if (options.upgrade && options.lockfile === "readonly") {
    diagnostics.push(
      error("Conflicting options", "-upgrade changes the lock file, so it cannot go with -lockfile=readonly."),
    );
  }
  let locks = before;
  try {
    if (!hasErrors(diagnostics)) locks = await installAll(before, options, diagnostics);
    if (!hasErrors(diagnostics)) diagnostics.push(...(await record(before, locks, options)));
  } catch (thrown) {
    diagnostics.push(...diagnosticsOf(thrown));
  }
  const unwritten = hasErrors(diagnostics) || options.lockfile === "readonly";
  return { value: unwritten ? before : locks, diagnostics: distinct(diagnostics) };
}

async function installAll(before: Locks, options: ProviderInstallOptions, diagnostics: Diagnostic[]): Promise<Locks> {
  const needed = neededProviders(options);
  const folders = await pluginDirectories(options, options.pluginDirectories);
  const forced = folders.map((folder) => method("filesystem_mirror", folder));
  const catalog = new Catalog(forced.length > 0 ? forced : configuredMethods(options, needed), options);
  const placing = { options, catalog, verdicts: new Verdicts(options) };
  const locks = new Map([...before].filter(([provider]) => options.requirements.has(provider)));
  const downloads = new Limiter(CONCURRENT_DOWNLOADS);
  const install = async (provider: ProviderSource): Promise<Diagnostic[]> => {
    try {
      const lock = before.get(provider) ?? inheritedLock(provider, before, diagnostics);
      locks.set(provider, await installOne(provider, lock, options, placing));
      return [];
    } catch (thrown) {
      // A provider under development may have no release yet, and its override is what runs.
      if (options.cliConfig.devOverrides.has(provider) && !options.signal?.aborted) return [];
      return explain(thrown, aboutProvider(provider), options.requirements.get(provider)?.[0]?.range, options.signal);
    }
  };
  const failures = await Promise.all(needed.map((provider) => downloads.run(() => install(provider))));
  await placing.verdicts.save();
  diagnostics.push(...catalog.warnings, ...failures.flat());
  return locks;
}

async function installOne(
  provider: ProviderSource,
  lock: Lock | undefined,
  options: ProviderInstallOptions,
  placing: Placing,
): Promise<Lock> {
  options.signal?.throwIfAborted();
  const constraints = constraintsOf(options, provider);
  const version = await placing.catalog.select(provider, constraints, options.upgrade ? undefined : lock?.version);
  const locked = lock?.version === version ? lock.hashes : [];
  const added = await placePackage({ provider, version, platform: currentPlatform() }, knownHashes(locked), placing);
  return makeLock(version, formatConstraints(constraints), [...locked, ...added]);
}

/** Terraform locks HashiCorp's providers under its own registry. Their versions carry over; their builds differ. */
function inheritedLock(provider: ProviderSource, locks: Locks, diagnostics: Diagnostic[]): Lock | undefined {
  if (!provider.startsWith(`${DEFAULT_REGISTRY}/hashicorp/`)) return undefined;
  const former = provider.replace(DEFAULT_REGISTRY, "registry.terraform.io");
  const version = locks.get(former)?.version;
  if (version === undefined) return undefined;
  const detail = `Version ${version} of ${former} is kept as ${provider}, with that registry's own checksums.`;
  diagnostics.push(warning("Lock file entry carried over", detail));
  return { version, hashes: [] };
}

async function record(before: Locks, after: Locks, options: ProviderInstallOptions): Promise<readonly Diagnostic[]> {
  if (sameSelections(before, after)) return [];
  if (options.lockfile === "readonly") {
    const changed = [...before.keys(), ...after.keys()].filter(
      (provider) => before.has(provider) !== after.has(provider),
    );
    const remedy = 'Run "yuba init" without -lockfile=readonly to record that.';
    return changed.length > 0
      ? [error("Lock file lists other providers", `The need for ${changed.join(", ")} has changed. ${remedy}`)]
      : [warning("Checksums were not recorded", `There are checksums that ${LOCK_FILE} lacks. ${remedy}`)];
  }
  const { value: written, diagnostics } = await writeLockFile(options.directory, after);
  if (written) options.onEvent?.({ kind: "lock-file", change: before.size === 0 ? "created" : "updated" });
  return [...diagnostics, ...incompleteWarning(before, after)];
}

function incompleteWarning(before: Locks, after: Locks): Diagnostic[] {
  const partial = [...after].filter(
    ([provider, { version, hashes }]) => hashes.length === 1 && before.get(provider)?.version !== version,
  );
  if (partial.length === 0) return [];
  const detail =
    `${LOCK_FILE} has checksums for ${currentPlatform()} only, for these providers:\n` +
    partial
      .map(([provider]) => ` - ${provider}\n`)
      .sort()
      .join("") +
    '\nTo install them on another platform, first run "yuba providers lock -platform=OS_ARCH".';
  return [warning("Lock file covers one platform only", detail)];
}
