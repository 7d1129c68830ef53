import type { ActionEvent } from "@yuba/applying";
import type { RemoteOutputs } from "@yuba/builtin";
import type { Variable, VariableSource } from "@yuba/config";
import type { InstallEvent } from "@yuba/installer";
import type { ProgressEvent } from "@yuba/lifecycle";
import type { ProviderFactory } from "@yuba/providers";
import type { Backend, LockInfo, State } from "@yuba/state";
import type { Commons } from "./commons.js";
import type { PlanNews } from "../runs/proposal.js";

/** What an engine tells of its work as it goes. Each is plain data, which survives `JSON.stringify`. */
export type EngineEvent =
  /** `address` is the task's, as text. */
  | (ProgressEvent & { readonly address: string })
  | ActionEvent
  | { readonly type: "initializing"; readonly part: "copy" | "backend" | "modules" | "providers" }
  | { readonly type: "state-copied"; readonly workspace: string }
  | { readonly type: "install"; readonly event: InstallEvent }
  | { readonly type: "waiting-for-lock"; readonly holder: LockInfo | undefined }
  /** A plan has been made as part of `apply`, before it is put up for approval. */
  | ({ readonly type: "planned"; readonly round: number } & PlanNews)
  | ({ readonly type: "applying" } & PlanNews);

/** Wraps a phase, the work on one instance, or one outside request. Calls nest as the work does. `run` may be given the span's W3C `traceparent`. */
export type Tracer = <T>(
  name: string,
  attributes: Readonly<Record<string, string>>,
  run: (traceparent?: string) => Promise<T>,
) => Promise<T>;

/** One `terraform_remote_state`'s reading of a state. */
export interface RemoteRead {
  /** The data source's. */
  readonly address: string;
  /** As `Engine.links` names stores. */
  readonly store: string;
  /** Of the state that is stored there, if there is one. */
  readonly lineage?: string;
}

/** The outputs that a state is going to have. */
export interface Foresight extends Pick<RemoteOutputs, "pending"> {
  readonly outputs: State["outputs"];
}

/** An engine's surroundings. It needs `directory`, `files` or both. */
export interface EngineOptions {
  /** The working directory. Without one nothing touches the disk: give `files`, and state is kept in memory. */
  readonly directory?: string;
  /** Where the root module is, if not in the working directory itself. */
  readonly configurationDirectory?: string;
  /** Files by relative path, beside the directory's own and in place of those with the same name. `file()` and its kin read these first. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** Values for root variables, as plain JavaScript. They win over every other source, unless they are `undefined`. */
  readonly variables?: Readonly<Record<string, unknown>>;
  /** `-var` and `-var-file`, in order. They win over `TF_VAR_*` in `env` and the automatic `.tfvars` files. */
  readonly variableSources?: readonly VariableSource[];
  /** Asked for a required variable that has no value. The answer is read as `-var` would be. */
  readonly askVariable?: (variable: Variable) => Promise<string | undefined>;
  /** Providers that need no installing, by source address: `"hashicorp/random"`. */
  readonly providers?: Readonly<Record<string, ProviderFactory>>;
  /** Keeps the state of a configuration that has no `backend` block. */
  readonly backend?: Backend;
  /** For the local backend: `-state`, `-state-out` and `-backup`. */
  readonly localState?: { readonly overridePath?: string; readonly outPath?: string; readonly backupPath?: string };
  /** By default `TF_WORKSPACE`, or the one that is selected in the directory. */
  readonly workspace?: string;
  /** The environment of providers, provisioners and backends, and the source of `TF_*` settings. Empty by default. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** By default `HOME` in `env`. */
  readonly homeDirectory?: string;
  /** The value of `path.cwd`. By default the working directory. */
  readonly cwd?: string;
  /** What it shares with other engines that work side by side. */
  readonly commons?: Commons;
  /**
   * Told of each state that a `terraform_remote_state` has read, and may give outputs in place of the stored ones.
   * With it, a plan hides what comes from another state's sensitive outputs.
   */
  readonly foresee?: (read: RemoteRead) => Foresight | undefined | Promise<Foresight | undefined>;
  /** Events can be logged whole, as they show no secret. A throw or a rejection here is ignored. */
  readonly onEvent?: (event: EngineEvent) => void;
  /** Lets the output of a provisioner or an action that has sensitive arguments into events, which are then no longer safe to log. */
  readonly showSensitive?: boolean;
  /** Takes the engine's own log lines, which hold no values. */
  readonly log?: (message: string) => void;
  /** Takes each line that a provider logs. Without it providers are told to be quiet, which makes them faster. */
  readonly providerLog?: (provider: string, line: string) => void;
  readonly trace?: Tracer;
}
