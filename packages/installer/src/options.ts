import type { ProviderSource } from "@yuba/addresses";
import type { CliConfig } from "./cli-config/model.js";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where a command runs. Nothing is read from the process. */
export interface Place {
  /** The absolute working directory. */
  readonly directory: string;
  /** Absolute; usually `.terraform` in the working directory. */
  readonly dataDirectory: string;
  readonly env: Environment;
  /** `HOME` from `env` by default. */
  readonly homeDirectory?: string;
}

/** `url` holds neither credentials nor a query. */
export interface OutsideRequest {
  readonly kind: "http" | "git" | "hg" | "s3";
  readonly method: string;
  readonly url: string;
}

/** What every call that may use the network takes. */
export interface InstallOptions extends Place {
  readonly cliConfig: CliConfig;
  readonly signal?: AbortSignal;
  /** Needed by `gcs::` sources: `googleAccess` from `@yuba/backends`. */
  readonly google?: {
    headers(scope: string, context: Omit<Place, "dataDirectory">): Promise<Record<string, string>>;
  };
  readonly onEvent?: (event: InstallEvent) => void;
  /** Wraps each outside request, as for tracing. It must call `run` once and pass on its result. */
  readonly onRequest?: <T>(request: OutsideRequest, run: () => Promise<T>) => Promise<T>;
}

/** How a provider's package was shown to be genuine, if it was. */
export type Authentication =
  | { readonly kind: "unauthenticated" | "verified-checksum" | "signing-skipped" }
  | { readonly kind: "signed"; readonly keyId: string };

/** One version of a provider, built for one platform. */
export interface PackageId {
  readonly provider: ProviderSource;
  readonly version: string;
  /** Such as `linux_amd64`. */
  readonly platform: string;
}

/** Providers and modules are fetched concurrently, so their events interleave. */
export type InstallEvent =
  | { readonly kind: "finding"; readonly provider: ProviderSource; readonly constraints: string }
  | ({ readonly kind: "reusing"; readonly from: "installed" | "cache" } & PackageId)
  | ({ readonly kind: "installing" } & PackageId)
  | ({ readonly kind: "progress"; readonly received: number; readonly total?: number } & PackageId)
  | ({ readonly kind: "installed"; readonly authentication: Authentication } & PackageId)
  | { readonly kind: "lock-file"; readonly change: "created" | "updated" }
  /** `key` is the call's path, such as `network.subnets`. `source` holds no credentials. */
  | { readonly kind: "module-downloading"; readonly key: string; readonly source: string; readonly version?: string }
  | { readonly kind: "module-found"; readonly key: string; readonly directory: string; readonly version?: string };
