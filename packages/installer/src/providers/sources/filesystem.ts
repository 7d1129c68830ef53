import { join } from "node:path";
import { providerParts, type ProviderSource } from "@yuba/addresses";
import { formatVersion, parseVersion } from "@yuba/config";
import { isDirectory, namesIn } from "../../disk.js";
import type { Offer, Source } from "./source.js";

interface Found {
  readonly version: string;
  readonly platform: string;
  readonly location: Offer["location"];
}

/** A folder of `HOST/NAMESPACE/TYPE`, each holding zip files or `VERSION/PLATFORM` folders. */
export function filesystemMirror(root: string): Source {
  return {
    name: root,
    versions: async (provider) => packagesIn(root, provider).map(({ version }) => version),
    async offer({ provider, version, platform }) {
      const found = packagesIn(root, provider).find((one) => one.version === version && one.platform === platform);
      return (
        found && { location: found.location, expected: [], vouched: [], authentication: { kind: "unauthenticated" } }
      );
    },
  };
}

export function packagesIn(root: string, provider: ProviderSource): Found[] {
  const found: Found[] = [];
  const add = (written: string, platform: string, kind: "directory" | "archive", path: string): void => {
    const version = parseVersion(written);
    if (version) found.push({ version: formatVersion(version), platform, location: { kind, path } });
  };
  const prefix = `terraform-provider-${providerParts(provider).type}_`;
  for (const folder of foldersOf(root, provider)) {
    for (const name of namesIn(folder)) {
      const path = join(folder, name);
      const packed =
        name.toLowerCase().startsWith(prefix) && /^([^_]+)_([^_]+_[^_]+)\.zip$/.exec(name.slice(prefix.length));
      if (packed) add(packed[1]!, packed[2]!, "archive", path);
      for (const platform of packed ? [] : namesIn(path)) {
        if (/^[^_]+_[^_]+$/.test(platform) && isDirectory(join(path, platform))) {
          add(name, platform, "directory", join(path, platform));
        }
      }
    }
  }
  return found;
}

/** Sources ignore case, and mirrors are often laid out with the capitals of a namespace such as `DataDog`. */
function foldersOf(root: string, provider: ProviderSource): string[] {
  const matching = (folder: string, part: string): string[] =>
    namesIn(folder).flatMap((name) => (name.normalize("NFC").toLowerCase() === part ? [join(folder, name)] : []));
  return provider.split("/").reduce((folders, part) => folders.flatMap((folder) => matching(folder, part)), [root]);
}
