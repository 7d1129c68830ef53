import type { ProviderSource } from "@yuba/addresses";

/** One way to find providers. `include` and `exclude` hold whole sources, in which a part may be `*`. */
export interface InstallationMethod {
  readonly kind: "direct" | "filesystem_mirror" | "network_mirror" | "oci_mirror";
  /** An absolute path, a URL or a repository's template; empty for `direct`. */
  readonly location: string;
  readonly include: readonly string[];
  readonly exclude: readonly string[];
  readonly downloadRetries?: number;
  /** Locks the hashes that a network mirror lists for other platforms too. */
  readonly trustAllHashes?: boolean;
}

/** One way to sign in to an OCI registry: a user and password, tokens, or the name of a Docker credential helper. */
export interface OciLogin {
  readonly username?: string;
  readonly password?: string;
  readonly accessToken?: string;
  readonly refreshToken?: string;
  readonly helper?: string;
}

/** The `oci_credentials` and `oci_default_credentials` blocks. */
export interface OciSettings {
  /** Each with its host, and any start of a repository's name. */
  readonly logins?: readonly (readonly [scope: string, login: OciLogin])[];
  /** Docker's configuration files to read, in place of the usual ones. */
  readonly files?: readonly string[];
  /** For the repositories that nothing else covers. */
  readonly helper?: string;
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
  readonly oci?: OciSettings;
  readonly registryRetries: number;
  readonly downloadRetries: number;
  readonly timeoutSeconds: number;
}
