import type { ProviderSource } from "@yuba/addresses";
import type { Authentication, PackageId } from "../../options.js";

/** A package that a source has, and what the source says about it. */
export interface Offer {
  readonly location:
    | { readonly kind: "directory" | "archive"; readonly path: string }
    | { readonly kind: "download"; readonly save: (file: string) => Promise<void> };
  /** If there are any, the package must match one. */
  readonly expected: readonly string[];
  /** Hashes, for every platform, that are trusted enough to lock once the package is seen to be among them. */
  readonly vouched: readonly string[];
  readonly authentication: Authentication;
}

export interface Source {
  /** For messages. */
  readonly name: string;
  /** Empty if the provider is unknown here. */
  versions(provider: ProviderSource): Promise<readonly string[]>;
  offer(id: PackageId): Promise<Offer | undefined>;
}
