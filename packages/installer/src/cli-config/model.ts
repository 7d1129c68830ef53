import type { ProviderSource } from "@yuba/addresses";

/** One way to find providers. `include` and `exclude` hold whole sources, in which a part may be `*`. */
export interface InstallationMethod {
  readonly kind: "direct" | "filesystem_mirror" | "network_mirror" | "oci_mirror";
  /** An absolute path or a URL; empty for `direct`. */
  readonly location: string;
  readonly include: readonly string[];
  readonly exclude: readonly string[];
  readonly downloadRetries?: number;
  /** Locks the hashes that a network mirror lists for other platforms too. */
  readonly trustAllHashes?: boolean;
}

/** Host names are in lower case and ASCII, without the default port. */
export interface CliConfig {
  /** Absent without a `provider_installation` block, when the implied mirrors and the registries are used. */
  readonly installation?: readonly InstallationMethod[];
  readonly devOverrides: ReadonlyMap<ProviderSource, string>;
  readonly pluginCache?: string;
  readonly pluginCacheMayBreakLockFile: boolean;
  /** Each host's token, and the file that gives it. */
  readonly credentials: ReadonlyMap<string, { readonly token: string; readonly file: string }>;
  readonly credentialsHelper?: { readonly name: string; readonly args: readonly string[] };
  /** Services that `host` blocks give in place of discovery. */
  readonly hosts: ReadonlyMap<string, Readonly<Record<string, unknown>>>;
  readonly registryRetries: number;
  readonly downloadRetries: number;
  readonly timeoutSeconds: number;
}
