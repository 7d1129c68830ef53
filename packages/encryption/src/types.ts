import type { EarlyScope, Module } from "@yuba/config";
import type { AttributeDefinition } from "@yuba/providers";
import type { Cipher } from "@yuba/state";
import type { Value } from "@yuba/values";

/** Where the encryption settings come from, and what their key providers need. */
export interface EncryptionOptions {
  /** The root module's `encryption` block, if it has one. */
  readonly block: Module["encryption"];
  readonly early: EarlyScope;
  /** `TF_ENCRYPTION` is laid over the block. External programs inherit all of it. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Where external programs run. */
  readonly cwd: string;
  /** Needed by the `aws_kms` key provider: `awsAccess` from `@yuba/backends`. */
  readonly aws?: AwsAccess;
  /** Needed by `gcp_kms`: `googleAccess` from `@yuba/backends`. */
  readonly google?: TokenAccess;
  /** Needed by `azure_vault`: `azureAccess` from `@yuba/backends`. */
  readonly azure?: TokenAccess;
}

/** A cipher is absent where nothing is configured. */
export interface Encryption {
  readonly state?: Cipher;
  readonly plan?: Cipher;
  /** For the data source at this address, such as `module.a.data.terraform_remote_state.b[0]`. */
  remoteState(address: string): Cipher | undefined;
}

/** How to get a cloud's access tokens. */
export interface TokenAccess {
  /** The arguments that `headers` reads. */
  attributes(): Readonly<Record<string, AttributeDefinition>>;
  /** The headers that sign a request for an OAuth scope. */
  headers(
    scope: string,
    context: { readonly directory: string; readonly env: EncryptionOptions["env"] },
    config: Value,
  ): Promise<Record<string, string>>;
}

/** How to sign in to AWS. */
export interface AwsAccess {
  /** The optional npm packages that `connect` needs, as npm takes them. */
  readonly packages?: readonly string[];
  /** The arguments that `connect` reads. */
  attributes(): Readonly<Record<string, AttributeDefinition>>;
  /** `options` are for the constructor of an AWS SDK client. */
  connect(
    config: Value,
    context: { readonly directory: string; readonly env: EncryptionOptions["env"] },
  ): Promise<{ options(service: string): Promise<object>; close(): void | Promise<void> }>;
}
