import type { InstanceAddress, ProviderAddress } from "@yuba/addresses";
import type { Path, Value } from "@yuba/values";

/** One real object. Its attributes stay text: only its provider can say what they mean under an older schema. */
export interface StoredObject {
  readonly tainted: boolean;
  readonly schemaVersion: number;
  /** JSON text. Absent only when `flatAttributes` is there. */
  readonly attributes?: string;
  /** The form that states had before typed values. */
  readonly flatAttributes?: ReadonlyMap<string, string>;
  readonly sensitivePaths: readonly Path[];
  readonly private?: Uint8Array;
  /** What its provider knows it by, as JSON text. OpenTofu 1.11 drops it, so it may be absent at any time. */
  readonly identity?: { readonly version: number; readonly json: string };
  /** The resources, as `formatDeclaration` names them, that must outlive this object. Sorted. */
  readonly dependencies: readonly string[];
  readonly createBeforeDestroy: boolean;
  /** Its block said `destroy = false`, so it is forgotten rather than deleted even once the block is gone. */
  readonly skipDestroy?: boolean;
}

/** It always holds at least one object. */
export interface StoredInstance {
  readonly address: InstanceAddress;
  readonly provider: ProviderAddress;
  readonly current?: StoredObject;
  /** Objects that were replaced and are not yet deleted, by a key of eight hex digits. */
  readonly deposed: ReadonlyMap<string, StoredObject>;
}

/** A root output's value as the last apply left it. */
export interface StoredOutput {
  /** With no marks. */
  readonly value: Value;
  readonly sensitive: boolean;
  readonly deprecated?: string;
}

/** How a condition fared: "error" means that it could not be evaluated. */
export type CheckStatus = "pass" | "fail" | "error" | "unknown";

/** How the conditions of one declaration fared. */
export interface CheckResult {
  readonly kind: "resource" | "output" | "check" | "var";
  /** With no keys: `module.a.aws_vpc.main`, `output.x`, `check.y`, `module.a.var.z`. */
  readonly address: string;
  readonly status: CheckStatus;
  /** Its instances; absent when they are not known. */
  readonly objects?: readonly {
    readonly address: string;
    readonly status: CheckStatus;
    readonly failures: readonly string[];
  }[];
}

/** All that is known of the objects that a configuration manages. */
export interface State {
  /** By `formatAddress`, in no particular order. */
  readonly instances: ReadonlyMap<string, StoredInstance>;
  readonly outputs: ReadonlyMap<string, StoredOutput>;
  readonly checks: readonly CheckResult[];
  /** Resources that a failed apply reached without making an object. OpenTofu lists them until an apply succeeds. */
  readonly emptyResources?: readonly EmptyResource[];
}

/** A resource that is listed in a state without any instance. */
export interface EmptyResource {
  readonly address: Omit<InstanceAddress, "key">;
  readonly provider: ProviderAddress;
}

/** A state with its place in history. */
export interface Snapshot {
  readonly state: State;
  readonly lineage: string;
  readonly serial: number;
}

/** The state before anything has been applied. */
export const emptyState: State = { instances: new Map(), outputs: new Map(), checks: [] };

/** A change that a provider is about to be asked for. */
export interface Intent {
  readonly address: InstanceAddress;
  readonly action: "create" | "update" | "delete";
  readonly deposed?: string;
  /** The object's id, when it is known beforehand. */
  readonly id?: string;
}

/** An object that may exist though no state has it: its create got no answer, or the answer was never stored. */
export interface Doubt {
  /** As `formatAddress` gives it. */
  readonly address: string;
  /** The object's id, if it was ever heard and is no secret. */
  readonly id?: string;
}

/** What applying needs of the journal. Each method rejects with a `DiagnosticError` when nothing more can be kept. */
export interface Recorder {
  /** Names the state that the records are laid over: the plan's prior state, with its moves and refreshes. */
  begin(base: State): Promise<void>;
  /** Resolves once a crash would leave word of the intent. A create that no record settles is left in doubt. */
  intend(intent: Intent): Promise<void>;
  /** The instance as it is now, or nothing if it is gone; `settles` is the intent it answers. Resolves once synced. */
  record(address: InstanceAddress, instance: StoredInstance | undefined, settles?: Intent): Promise<void>;
}
