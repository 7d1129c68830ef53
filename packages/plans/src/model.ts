import type { CallAddress, InstanceAddress, ProviderAddress, ProviderSource, ResourceMode } from "@yuba/addresses";
import type { TriggerEvent } from "@yuba/config";
import type { Diagnostic } from "@yuba/diagnostics";
import type { ExecutionGraph } from "@yuba/execgraph";
import type { DeferralReason, ResourceSchema, SchemaKind } from "@yuba/providers";
import type { CheckResult, State, StoredObject } from "@yuba/state";
import type { Path, Value } from "@yuba/values";

/** What a plan does to one object. */
export type Action =
  | "no-op"
  | "create"
  | "read"
  | "update"
  | "delete"
  | "forget"
  | "delete-then-create"
  | "create-then-delete"
  | "forget-then-create"
  /** An ephemeral resource. Its change holds no value. */
  | "open";

/** Spelled as in the plan's JSON form. */
export type ActionReason =
  | "replace_because_tainted"
  | "replace_because_cannot_update"
  | "replace_by_request"
  | "replace_by_triggers"
  | "delete_because_no_resource_config"
  | "delete_because_wrong_repetition"
  | "delete_because_count_index"
  | "delete_because_each_key"
  | "delete_because_enabled_false"
  | "delete_because_no_module"
  | "delete_because_no_move_target"
  | "read_because_config_unknown"
  | "read_because_dependency_pending"
  | "read_because_check_nested";

/** What the state is to record of an object that is created or updated, beside its value. */
export type Recorded = Pick<StoredObject, "dependencies" | "createBeforeDestroy" | "skipDestroy">;

/** What becomes of one object. */
export interface ResourceChange {
  readonly address: InstanceAddress;
  /** Where the previous run left the object, if it has moved since. */
  readonly previousAddress?: InstanceAddress;
  readonly deposed?: string;
  readonly provider: ProviderAddress;
  readonly action: Action;
  readonly reason?: ActionReason;
  /** Null where there is no object. Both carry sensitive marks, those that the schema asks for included. */
  readonly before: Value;
  readonly after: Value;
  /**
   * For a replacement or a read: where the configuration is sensitive, whatever the schema says. OpenTofu tells the two
   * apart when it shows such a change.
   */
  readonly configuredSensitive?: readonly Path[];
  /**
   * Where `before` and `after` hold another state's secrets. These are not sensitive to the configuration or in the
   * state, so they are marked only for showing, by `withHiddenMarked`.
   */
  readonly hidden?: readonly Path[];
  /** The attributes that force a replacement. */
  readonly replacePaths: readonly Path[];
  /** The provider's private data for this change. */
  readonly private?: Uint8Array;
  /** The provider has already validated this very configuration: nothing in it was unknown or ephemeral. */
  readonly validated?: boolean;
  readonly importing?: { readonly id?: string; readonly identity?: Value };
  /** The resource block that was written for an import that had none. */
  readonly generatedConfig?: string;
  /** For whatever is created or updated. A plan of format 1 lacks it until `upgradePlan` has added it. */
  readonly recorded?: Recorded;
}

/** What becomes of one output of the root module. */
export interface OutputChange {
  readonly name: string;
  readonly action: "no-op" | "create" | "update" | "delete";
  /** With no marks. */
  readonly before: Value;
  readonly after: Value;
  /** It is sensitive before the change, after it, or both. */
  readonly sensitive: boolean;
}

/** One run of an action. */
export interface Invocation {
  readonly action: CallAddress;
  readonly provider: ProviderAddress;
  /** With sensitive marks. Write-only attributes are null. */
  readonly config: Value;
  /** The change that calls for it, and its place among that resource's triggers and in that one's list. Absent for `-invoke`. */
  readonly trigger?: {
    readonly resource: InstanceAddress;
    readonly event: TriggerEvent;
    readonly block: number;
    readonly index: number;
  };
}

/** Something that must wait for a later plan. Its existing objects are left alone. */
export interface DeferredChange {
  /** With `[*]` where the keys are not known: `module.app[*].aws_vpc.main`. */
  readonly address: string;
  readonly mode: ResourceMode;
  readonly type: string;
  readonly name: string;
  readonly provider: ProviderSource;
  readonly reason: DeferralReason | "instance_count_unknown" | "deferred_prereq";
}

/** The schemas of the resource types in use, by `schemaKey`. */
export type Schemas = ReadonlyMap<string, ResourceSchema>;

/** Where `Schemas` keeps a resource type's schema. */
export function schemaKey(provider: ProviderSource, { mode, type }: { mode: SchemaKind; type: string }): string {
  return `${provider} ${mode} ${type}`;
}

/** All that planning decided, which is all that applying needs beside the configuration. */
export interface Plan {
  readonly mode: "normal" | "destroy" | "refresh-only";
  /** In the order of `compareAddresses`, no-ops included. */
  readonly changes: readonly ResourceChange[];
  /** What changed outside since the previous run, and what only moved. */
  readonly drift: readonly ResourceChange[];
  readonly outputs: readonly OutputChange[];
  /** The actions to run. Those of one change are in the order in which they do. Absent if there are none. */
  readonly invocations?: readonly Invocation[];
  /** The outputs of called modules that were wholly known, by address. They keep these values while applying. */
  readonly moduleOutputs?: ReadonlyMap<string, Value>;
  readonly deferred: readonly DeferredChange[];
  readonly checks: readonly CheckResult[];
  /** The attributes that the changes were computed from; only drift in those is worth showing. */
  readonly relevantAttributes: readonly { readonly address: InstanceAddress; readonly path: Path }[];
  /** The state after moves, upgrades, refreshes and reads. Applying starts from it. */
  readonly priorState: State;
  /** Whether that differs from the stored state in its objects or outputs, which makes a refresh-only plan worth applying. */
  readonly refreshChangedState: boolean;
  readonly graph: ExecutionGraph;
  /** Enough to show the plan and its prior state without starting a provider. */
  readonly schemas: Schemas;
  /** The root variables as they were given, or their defaults, with no marks. Ephemeral ones are left out. */
  readonly variables: ReadonlyMap<string, Value>;
  /** The ephemeral variables that were given a value, and so must be given one again to apply. */
  readonly ephemeralVariables: readonly string[];
  readonly targets: readonly string[];
  readonly excludes: readonly string[];
  /** How many objects were taken from the state unread because only changed ones were refreshed. */
  readonly skippedRefreshes?: number;
  /** Instances whose create got no answer, so that an object may exist which no state records. */
  readonly inDoubt?: readonly InstanceAddress[];
  /** The attributes that each data instance was read with another value for than the stored state has. Absent if not known. */
  readonly changedReads?: ReadonlyMap<string, readonly string[]>;
  /** RFC 3339, in UTC. */
  readonly timestamp: string;
  /** Planning failed part of the way: the plan can be shown but not applied. */
  readonly errored: boolean;
}

/** A plan with all that is needed to apply it later, elsewhere. */
export interface SavedPlan {
  readonly plan: Plan;
  /** The configuration's files, by their path from the working directory. */
  readonly files: ReadonlyMap<string, Uint8Array>;
  /** Where each module call, by its dotted path, was found. */
  readonly modules: ReadonlyMap<string, { readonly directory: string; readonly version?: string }>;
  /** The version and hashes of each provider in the lock file. */
  readonly providers: ReadonlyMap<ProviderSource, { readonly version: string; readonly hashes: readonly string[] }>;
  readonly backend: { readonly type: string; readonly config: Value; readonly workspace: string };
  /** What planning warned of. A file keeps only each one's summary, code and place, since the rest may quote a secret. */
  readonly warnings?: readonly Diagnostic[];
  /** The state that was planned from; absent if there was none. */
  readonly state?: { readonly lineage: string; readonly serial: number };
}
