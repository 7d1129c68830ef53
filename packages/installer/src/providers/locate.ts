import type { ProviderSource } from "@yuba/addresses";
import { formatConstraints } from "@yuba/config";
import { hasErrors, type Result } from "@yuba/diagnostics";
import type { CliConfig } from "../cli-config/model.js";
import { isDirectory } from "../disk.js";
import { explain, fail, failAs } from "../failure.js";
import type { Place } from "../options.js";
import { anyMatch, knownHashes } from "./hash.js";
import { currentPlatform, executableIn, installedRoot, packageDirectory } from "./layout.js";
import { LOCK_FILE, readLockFile, type Lock, type Locks } from "./lock-file.js";
import { aboutProvider, allows, constraintsOf, neededProviders, overridesWarning } from "./requirements.js";
import type { ProviderNeeds } from "./requirements.js";
import { Verdicts } from "./verdicts.js";

/** What `locateProviders` takes. */
export interface LocateOptions extends Place, ProviderNeeds {
  readonly cliConfig: CliConfig;
}

/** A provider from `dev_overrides` has only its executable. */
export interface LocatedProvider {
  readonly executable: string;
  readonly version?: string;
  /** Identifies the package's contents, and is safe in a file name. */
  readonly cacheKey?: string;
}

/** The programs that were found, and the lock file that they were checked against. */
export interface LocatedProviders {
  readonly locks: Locks;
  readonly providers: ReadonlyMap<ProviderSource, LocatedProvider>;
}

/** Finds each required provider's installed program, and checks it against the lock file. Uses no network. */
export async function locateProviders(options: LocateOptions): Promise<Result<LocatedProviders>> {
  const { value: locks, diagnostics: reading } = await readLockFile(options.directory);
  const providers = new Map<ProviderSource, LocatedProvider>();
  const diagnostics = [...reading, ...overridesWarning(options.cliConfig)];
  if (hasErrors(reading)) return { value: { locks, providers }, diagnostics };
  const verdicts = new Verdicts(options);
  for (const provider of neededProviders(options)) {
    try {
      providers.set(provider, await locate(provider, locks.get(provider), options, verdicts));
    } catch (thrown) {
      diagnostics.push(...explain(thrown, aboutProvider(provider)));
    }
  }
  await verdicts.save();
  return { value: { locks, providers }, diagnostics };
}

async function locate(
  provider: ProviderSource,
  lock: Lock | undefined,
  options: LocateOptions,
  verdicts: Verdicts,
): Promise<LocatedProvider> {
  const override = options.cliConfig.devOverrides.get(provider);
  if (override !== undefined) return { executable: executableIn(override, provider) };
  if (!lock)
    failAs(
      "not-initialized",
      "Provider not installed",
      `This folder has not been initialized since the configuration began to need it, so ${LOCK_FILE} selects no version. Run "yuba init".`,
    );
  const { version } = lock;
  const constraints = constraintsOf(options, provider);
  if (!allows(constraints, version)) {
    const detail = `The locked version ${version} does not meet "${formatConstraints(constraints)}".`;
    failAs("not-initialized", "Inconsistent dependency lock file", `${detail} Run "yuba init -upgrade".`);
  }
  const directory = packageDirectory(installedRoot(options), { provider, version, platform: currentPlatform() });
  if (!isDirectory(directory))
    failAs("not-initialized", "Provider not installed", `Version ${version} is missing. Run "yuba init".`);
  const [actual, expected] = [await verdicts.hashesOf(directory), knownHashes(lock.hashes)];
  if (expected.length > 0 && !anyMatch(actual, expected)) {
    const detail = `The package in ${directory} matches none of the checksums in ${LOCK_FILE}.`;
    fail("Provider does not match the lock file", `${detail} Run "yuba init" to install it again.`);
  }
  const cacheKey = Buffer.from(actual[0].slice("h1:".length), "base64").toString("hex");
  return { executable: executableIn(directory, provider), version, cacheKey };
}
