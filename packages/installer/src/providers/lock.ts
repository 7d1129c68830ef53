import { parseProviderSource, type ProviderSource } from "@yuba/addresses";
import { formatConstraints } from "@yuba/config";
import { diagnosticsOf, distinct, error, hasErrors, type Diagnostic, type Result } from "@yuba/diagnostics";
import { resolvePath } from "@yuba/paths";
import type { InstallationMethod } from "../cli-config/model.js";
import { Catalog, method } from "./catalog.js";
import { makeLock, readLockFile, writeLockFile, type Locks } from "./lock-file.js";
import { forEachPackage, type PlatformOptions } from "./platforms.js";
import { constraintsOf, neededProviders } from "./requirements.js";

/** What `lockProviders` takes. */
export interface LockOptions extends PlatformOptions {
  /** Ask this folder in place of the registries. */
  readonly fsMirror?: string;
  /** Ask this URL in place of the registries. */
  readonly netMirror?: string;
  /** Ask these OCI repositories in place of the registries, such as `example.com/{namespace}/{type}`. */
  readonly ociMirror?: string;
  /** Only these sources, as a user writes them. All that are required by default. */
  readonly providers?: readonly string[];
}

/** Adds each platform's checksums to the lock file, keeping its versions and installing nothing. */
export async function lockProviders(options: LockOptions): Promise<Result<Locks>> {
  const { directory, fsMirror, netMirror, ociMirror } = options;
  const { value: before, diagnostics: reading } = await readLockFile(directory);
  const diagnostics = [...reading];
  if ([fsMirror, netMirror, ociMirror].filter(Boolean).length > 1)
    diagnostics.push(error("Conflicting options", "Give only one of -fs-mirror, -net-mirror and -oci-mirror."));
  const providers = chosenProviders(options, diagnostics);
  if (hasErrors(diagnostics)) return { value: before, diagnostics };

  const locks = new Map(before);
  try {
    const work = {
      options,
      providers,
      locks: before,
      catalog: new Catalog([chosenMethod(options)], options),
      scratch: options.dataDirectory,
    };
    const failures = await forEachPackage(work, async ({ provider, version }, { toLock }) => {
      const hashes = [...(locks.get(provider)?.hashes ?? []), ...toLock];
      locks.set(provider, makeLock(version, formatConstraints(constraintsOf(options, provider)), hashes));
    });
    diagnostics.push(...failures);
  } catch (thrown) {
    diagnostics.push(...diagnosticsOf(thrown));
  }
  if (hasErrors(diagnostics)) return { value: before, diagnostics: distinct(diagnostics) };
  const written = await writeLockFile(directory, locks);
  if (written.value) options.onEvent?.({ kind: "lock-file", change: before.size === 0 ? "created" : "updated" });
  return { value: locks, diagnostics: distinct([...diagnostics, ...written.diagnostics]) };
}

function chosenMethod({ directory, fsMirror, netMirror, ociMirror }: LockOptions): InstallationMethod {
  if (fsMirror) return method("filesystem_mirror", resolvePath(directory, fsMirror));
  if (ociMirror) return method("oci_mirror", ociMirror.replace(/\$?\{/g, "${"));
  return method(netMirror ? "network_mirror" : "direct", netMirror);
}

function chosenProviders(options: LockOptions, diagnostics: Diagnostic[]): ProviderSource[] {
  const needed = neededProviders(options);
  const named = (options.providers ?? []).map((text) => {
    const { value: source, diagnostics: parsing } = parseProviderSource(text);
    diagnostics.push(...parsing);
    if (source && !options.requirements.has(source)) {
      diagnostics.push(
        error("Provider not required", `The configuration does not use ${source}, so it cannot be locked.`),
      );
    }
    return source;
  });
  return named.length > 0 ? needed.filter((provider) => named.includes(provider)) : needed;
}
