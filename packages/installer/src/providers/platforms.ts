import type { ProviderSource } from "@yuba/addresses";
import { Limiter } from "@yuba/dag";
import { error, type Diagnostic } from "@yuba/diagnostics";
import { CONCURRENT_DOWNLOADS } from "../concurrency.js";
import { withStaging } from "../disk.js";
import { explain } from "../failure.js";
import type { InstallOptions, PackageId } from "../options.js";
import type { Catalog } from "./catalog.js";
import { currentPlatform } from "./layout.js";
import type { Locks } from "./lock-file.js";
import { obtain, type Obtained } from "./obtain.js";
import { aboutProvider, constraintsOf, type ProviderNeeds } from "./requirements.js";
import { Verdicts } from "./verdicts.js";

/** What a call that fetches providers for other platforms takes. */
export interface PlatformOptions extends InstallOptions, ProviderNeeds {
  /** Such as `darwin_arm64`. This machine's by default. */
  readonly platforms?: readonly string[];
}

interface Work {
  readonly options: PlatformOptions;
  readonly providers: readonly ProviderSource[];
  readonly locks: Locks;
  readonly catalog: Catalog;
  /** Where packages are unpacked for as long as `use` runs. */
  readonly scratch: string;
}

/** Fetches and authenticates each provider's locked, or else newest, version for each platform. */
export async function forEachPackage(
  { options, providers, locks, catalog, scratch }: Work,
  use: (id: PackageId, obtained: Obtained) => Promise<void>,
): Promise<Diagnostic[]> {
  const { signal, onEvent } = options;
  const platforms = options.platforms?.length ? [...new Set(options.platforms)] : [currentPlatform()];
  const invalid = platforms.filter((platform) => !/^[a-z\d]+_[a-z\d]+$/.test(platform));
  if (invalid.length > 0) {
    return invalid.map((text) => error("Invalid platform", `"${text}" is not of the form OS_ARCH, as in linux_amd64.`));
  }
  const [downloads, verdicts] = [new Limiter(CONCURRENT_DOWNLOADS), new Verdicts(options)];
  const fetchOne = async (id: PackageId): Promise<Diagnostic[]> => {
    const offer = await catalog.offer(id);
    onEvent?.({ kind: "installing", ...id });
    await withStaging(scratch, async (staging) =>
      use(id, await obtain({ id, offer, locked: [], staging, verdicts, signal })),
    );
    onEvent?.({ kind: "installed", ...id, authentication: offer.authentication });
    return [];
  };
  const fetchAll = async (provider: ProviderSource): Promise<Diagnostic[]> => {
    const failed = (thrown: unknown): Diagnostic[] => explain(thrown, aboutProvider(provider), undefined, signal);
    try {
      const version = await catalog.select(provider, constraintsOf(options, provider), locks.get(provider)?.version);
      const each = platforms.map((platform) =>
        downloads.run(() => fetchOne({ provider, version, platform })).catch(failed),
      );
      return (await Promise.all(each)).flat();
    } catch (thrown) {
      return failed(thrown);
    }
  };
  const failures = await Promise.all(providers.map(fetchAll));
  return [...catalog.warnings, ...failures.flat()];
}
