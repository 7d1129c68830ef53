import { BUILTIN_PROVIDER, providerParts, type ProviderSource } from "@yuba/addresses";
import { compareVersions, formatConstraints, parseVersion, type Constraint } from "@yuba/config";
import { PHRASES, warning, type Diagnostic } from "@yuba/diagnostics";
import type { InstallationMethod } from "../cli-config/model.js";
import { impliedMirrors } from "../cli-config/paths.js";
import { remembered } from "../concurrency.js";
import { isDirectory } from "../disk.js";
import { fail, failedRequestAs } from "../failure.js";
import type { Hosts } from "../net/hosts.js";
import type { InstallOptions, PackageId } from "../options.js";
import { currentPlatform } from "./layout.js";
import { LOCK_FILE } from "./lock-file.js";
import { aboutProvider, allows } from "./requirements.js";
import { filesystemMirror, packagesIn } from "./sources/filesystem.js";
import type { Offer, Source } from "./sources/source.js";

export function method(kind: InstallationMethod["kind"], location = ""): InstallationMethod {
  return { kind, location, include: [], exclude: [] };
}

/** Without a `provider_installation` block, a provider that is in a local mirror is never asked of its registry. */
export function configuredMethods(
  options: InstallOptions,
  providers: readonly ProviderSource[],
): readonly InstallationMethod[] {
  if (options.cliConfig.installation) return options.cliConfig.installation;
  const folders = impliedMirrors(options, currentPlatform().split("_")[0]!).filter(isDirectory);
  const exclude = providers.filter((provider) => folders.some((folder) => packagesIn(folder, provider).length > 0));
  return [...folders.map((folder) => method("filesystem_mirror", folder)), { ...method("direct"), exclude }];
}

function matches(patterns: readonly string[], provider: ProviderSource): boolean {
  const parts = provider.split("/");
  return patterns.some((pattern) => pattern.split("/").every((part, i) => part === "*" || part === parts[i]));
}

const asFailedQuery = failedRequestAs(PHRASES.providerQueryFailed);

/** Several installation methods as one: the newest version in any of them, from the first that has it. */
export class Catalog {
  readonly warnings: Diagnostic[] = [];
  readonly #methods: readonly InstallationMethod[];
  readonly #options: InstallOptions;
  readonly #sources = new Map<InstallationMethod, Promise<Source>>();
  readonly #versions = new Map<ProviderSource, Promise<{ source: Source; versions: readonly string[] }[]>>();
  #hosts: Hosts | undefined;

  constructor(methods: readonly InstallationMethod[], options: InstallOptions) {
    this.#methods = methods;
    this.#options = options;
  }

  /** The locked version, which must meet the constraints, or else the newest that does. */
  async select(provider: ProviderSource, constraints: readonly Constraint[], locked?: string): Promise<string> {
    const wanted = formatConstraints(constraints);
    if (locked !== undefined) {
      if (allows(constraints, locked)) return locked;
      const detail = `${LOCK_FILE} selects ${locked}, which does not meet "${wanted}".`;
      fail("Locked version is not allowed", `${detail} Run "yuba init -upgrade" to choose another.`);
    }
    this.#options.onEvent?.({ kind: "finding", provider, constraints: wanted });
    const versions = (await this.#listings(provider)).flatMap(({ versions }) => versions);
    versions.sort((a, b) => compareVersions(parseVersion(b)!, parseVersion(a)!));
    const detail = wanted
      ? `No release meets "${wanted}".`
      : "There are only prereleases, which must be named exactly.";
    return (
      versions.find((version) => allows(constraints, version)) ??
      fail("No matching provider version", `${detail} The newest is ${versions[0]}.`)
    );
  }

  async offer(id: PackageId): Promise<Offer> {
    const { provider, version, platform } = id;
    const holders = (await this.#listings(provider)).filter(({ versions }) => versions.includes(version));
    if (holders.length === 0) {
      fail(
        "Locked version is not available",
        `Version ${version} is not on offer. Run "yuba init -upgrade" to choose another.`,
      );
    }
    for (const { source } of holders) {
      const offer = await source.offer(id);
      if (offer?.authentication.kind === "signing-skipped") {
        const detail = `${aboutProvider(provider)}: The registry has no key for it, so only its checksum is verified.`;
        this.warnings.push(warning("Signature not checked", detail));
      }
      if (offer) return offer;
    }
    return fail("Provider not available for this platform", `Version ${version} has no package for ${platform}.`);
  }

  #listings(provider: ProviderSource): Promise<{ source: Source; versions: readonly string[] }[]> {
    return remembered(this.#versions, provider, async () => {
      if (provider.startsWith("terraform.io/builtin/")) {
        fail("Provider not found", `The only built-in provider is ${BUILTIN_PROVIDER}.`);
      }
      if (providerParts(provider).namespace === "-") {
        fail(
          "Provider not found",
          'The state names it with no namespace. Give it one with "yuba state replace-provider".',
        );
      }
      const listings = [];
      for (const method of this.#methods) {
        if (matches(method.exclude, provider) || (method.include.length > 0 && !matches(method.include, provider)))
          continue;
        const source = await remembered(this.#sources, method, () => this.#open(method));
        listings.push({ source, versions: await source.versions(provider).catch(asFailedQuery) });
      }
      if (listings.some(({ versions }) => versions.length > 0)) return listings;
      if (listings.length === 0) fail("Provider not found", "No method in the provider_installation block covers it.");
      const searched = listings.map(({ source }) => source.name).join(" or ");
      return fail(
        PHRASES.providerQueryFailed,
        `It is not in ${searched}. Check its source in the required_providers of each module that uses it.`,
      );
    });
  }

  async #open(method: InstallationMethod): Promise<Source> {
    if (method.kind === "filesystem_mirror") return filesystemMirror(method.location);
    const [{ Hosts }, { networkMirror, registry }] = [
      await import("../net/hosts.js"),
      await import("./sources/remote.js"),
    ];
    const hosts = (this.#hosts ??= new Hosts(this.#options));
    const warn = (diagnostic: Diagnostic): unknown => this.warnings.push(diagnostic);
    const remote = { hosts, method, options: this.#options, warn };
    if (method.kind === "oci_mirror") return (await import("./sources/oci.js")).ociMirror(remote);
    return (method.kind === "direct" ? registry : networkMirror)(remote);
  }
}
