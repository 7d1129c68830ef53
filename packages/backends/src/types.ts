import type { BlockSchema, ProviderDiagnostic } from "@yuba/providers";
import type { Backend } from "@yuba/state";
import type { Value } from "@yuba/values";

export type Environment = Readonly<Record<string, string | undefined>>;

/** The surroundings that a backend is opened in. */
export interface BackendContext {
  /** The working directory, absolute. Relative paths in the configuration start here. */
  readonly directory: string;
  readonly env: Environment;
  /** What `~` stands for. Default: `HOME` or `USERPROFILE` in `env`. */
  readonly homeDirectory?: string;
  /** The local backend's `-state`, `-state-out` and `-backup`. */
  readonly local?: {
    readonly overridePath?: string;
    readonly outPath?: string;
    readonly backupPath?: string;
    readonly stampBackup?: boolean;
  };
  /** A host's services and the user's token for it, which `remote` and `cloud` need: `discoverHost` of `@yuba/installer`. */
  readonly discover?: (hostname: string) => Promise<{
    readonly offered: Readonly<Record<string, unknown>>;
    readonly base: URL;
    readonly authorization: string | undefined;
  }>;
  /** Wraps each operation on a remote store, such as `s3.write`, for tracing. */
  readonly onRequest?: <T>(name: string, run: () => Promise<T>) => Promise<T>;
}

/** One kind of `backend` block: its arguments, and how to open it. */
export interface BackendType {
  readonly schema: BlockSchema;
  /** What can be told without the environment, a null required argument included. `config` may hold unknowns. */
  validate(config: Value): readonly ProviderDiagnostic[];
  /** Names a workspace's store without reaching it: the same for every spelling of one store, and with no secret. */
  identify(config: Value, workspace: string, context: BackendContext): Promise<string>;
  /** Validates too. Rejects with a `DiagnosticError`. Call the backend's `close` when done. */
  open(config: Value, context: BackendContext): Promise<Backend>;
}
