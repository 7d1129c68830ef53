import { arch, platform } from "node:os";
import { join } from "node:path";
import { providerParts, type ProviderSource } from "@yuba/addresses";
import { namesIn, statOf } from "../disk.js";
import { fail } from "../failure.js";
import type { PackageId, Place } from "../options.js";

const GO_NAMES: Readonly<Record<string, string>> = { win32: "windows", sunos: "solaris", x64: "amd64", ia32: "386" };

/** This machine as provider packages name it, such as `linux_amd64`. */
export function currentPlatform(): string {
  return [platform(), arch()].map((name) => GO_NAMES[name] ?? name).join("_");
}

export function installedRoot({ dataDirectory }: Place): string {
  return join(dataDirectory, "providers");
}

/** The working directory, the plugin cache and an unpacked mirror all have this layout. */
export function packageDirectory(root: string, { provider, version, platform }: PackageId): string {
  return join(root, provider, version, platform);
}

export function archiveName({ provider, version, platform }: PackageId): string {
  return `terraform-provider-${providerParts(provider).type}_${version}_${platform}.zip`;
}

export function executableIn(directory: string, provider: ProviderSource): string {
  const prefix = `terraform-provider-${providerParts(provider).type}`;
  const name = namesIn(directory).find(
    (name) =>
      name.startsWith(prefix) && /^($|[_.])/.test(name.slice(prefix.length)) && statOf(join(directory, name))?.isFile(),
  );
  return name ? join(directory, name) : fail("Provider program not found", `The package has no file named ${prefix}.`);
}
