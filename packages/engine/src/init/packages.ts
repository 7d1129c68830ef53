import { lockProviders, mirrorProviders, type Locks, type PackageId } from "@yuba/installer";
import type { Context } from "../request/context.js";
import { installOptions } from "./installing.js";
import { loadWorking } from "../configuration/load.js";
import type { Report } from "../request/outcome.js";
import { requirementsOf } from "../providers/find.js";

/** The platforms to fetch providers for. */
export interface PlatformOptions {
  /** Such as `darwin_arm64`. This machine's by default. */
  readonly platforms?: readonly string[];
  readonly signal?: AbortSignal;
}

/** Which providers to lock, and where to fetch them. */
export interface LockProvidersOptions extends PlatformOptions {
  /** Only these sources. All that the configuration requires by default. */
  readonly providers?: readonly string[];
  /** A folder to fetch from, in place of the registries. */
  readonly fsMirror?: string;
  /** A network mirror's URL, likewise. */
  readonly netMirror?: string;
  /** OCI repositories, likewise, such as `example.com/{namespace}/{type}`. */
  readonly ociMirror?: string;
}

export async function lockPackages(context: Context, report: Report, options: LockProvidersOptions): Promise<Locks> {
  const requirements = requirementsOf((await loadWorking(context, report)).configuration, undefined);
  return report.take(
    await lockProviders({ ...options, ...(await installOptions(context, report, options.signal)), requirements }),
  );
}

export async function mirrorPackages(
  context: Context,
  report: Report,
  target: string,
  options: PlatformOptions,
): Promise<readonly PackageId[]> {
  const requirements = requirementsOf((await loadWorking(context, report)).configuration, undefined);
  return report.take(
    await mirrorProviders({
      ...options,
      ...(await installOptions(context, report, options.signal)),
      requirements,
      target,
    }),
  );
}
