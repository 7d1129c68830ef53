// The records of plan format 2. Changing one means a new format version, and a reader for the old.
// Format 1 is the same without `recorded`, `moduleOutputs`, `invocations`, `inDoubt`, `changedReads` and `warnings`.
import type { InstanceKey, ResourceMode } from "@yuba/addresses";
import type { TriggerEvent } from "@yuba/config";
import type { DiagnosticCode } from "@yuba/diagnostics";
import type { BlockJson } from "@yuba/providers";
import type { CheckResult } from "@yuba/state";
import type { Action, ActionReason, DeferredChange, OutputChange, Plan, Recorded } from "../model.js";
import type { PathRow, TypeRow, ValueRow } from "./values.js";

/** JSON leaves out a member that is undefined. */
type Omittable<T> = { readonly [K in keyof T]?: T[K] | undefined };

export type KeyRow = NonNullable<InstanceKey> | null;
export type AddressRow = [module: [string, KeyRow][], mode: ResourceMode, type: string, name: string, key: KeyRow];
export type ProviderRow = [module: readonly string[], source: string, alias: string | null, key: KeyRow];

/** The first record. The graph follows it, and then as many changes, drifts and instances as it says. */
export type HeadRecord = {
  readonly counts: [changes: number, drift: number, instances: number];
  readonly types: readonly TypeRow[];
  /** Other records name a provider by its place here. */
  readonly providerAddresses: readonly ProviderRow[];
  readonly mode: Plan["mode"];
  readonly outputs: [
    name: string,
    action: OutputChange["action"],
    before: ValueRow,
    after: ValueRow,
    sensitive: boolean,
  ][];
  readonly deferred: readonly DeferredChange[];
  readonly checks: readonly CheckResult[];
  readonly relevantAttributes: [AddressRow, PathRow][];
  readonly priorOutputs: [name: string, value: ValueRow, sensitive: boolean, deprecated: string | null][];
  readonly priorChecks: readonly CheckResult[];
  readonly refreshChangedState: boolean;
  readonly schemas: [key: string, version: number, block: BlockJson][];
  readonly variables: [string, ValueRow][];
  readonly ephemeralVariables: readonly string[];
  readonly targets: readonly string[];
  readonly excludes: readonly string[];
  readonly timestamp: string;
  readonly errored: boolean;
  readonly files: [path: string, base64: string][];
  readonly modules: [path: string, { readonly directory: string; readonly version?: string }][];
  readonly providers: [source: string, { readonly version: string; readonly hashes: readonly string[] }][];
  readonly backend: [type: string, config: ValueRow, workspace: string];
} & Omittable<{
  /** Changes name one of these by its place here. */
  recorded: readonly Recorded[];
  moduleOutputs: [address: string, ValueRow][];
  /** An action's address is written as a managed resource's. */
  invocations: [
    action: AddressRow,
    provider: number,
    config: ValueRow,
    trigger?: [resource: AddressRow, event: TriggerEvent, block: number, index: number],
  ][];
  skippedRefreshes: number;
  inDoubt: readonly AddressRow[];
  changedReads: [address: string, attributes: readonly string[]][];
  warnings: [code: DiagnosticCode, summary: string, place?: [path: string, start: number, end: number]][];
  state: { readonly lineage: string; readonly serial: number };
}>;

export type ChangeRecord = {
  readonly address: AddressRow;
  readonly provider: number;
  readonly action: Action;
  readonly before: ValueRow;
} & Omittable<{
  /** Left out when it is `before`. */
  after: ValueRow;
  previousAddress: AddressRow;
  deposed: string;
  reason: ActionReason;
  configuredSensitive: PathRow[];
  hidden: PathRow[];
  replacePaths: PathRow[];
  private: string;
  validated: boolean;
  importing: Omittable<{ id: string; identity: ValueRow }>;
  generatedConfig: string;
  recorded: number;
}>;

export type ObjectRow = { readonly version: number } & Omittable<{
  attributes: string;
  flatAttributes: [string, string][];
  tainted: true;
  sensitivePaths: PathRow[];
  private: string;
  identity: { version: number; json: string };
  dependencies: readonly string[];
  createBeforeDestroy: true;
  skipDestroy: boolean;
}>;

export type InstanceRecord = [
  address: AddressRow,
  provider: number,
  current: ObjectRow | null,
  deposed: [key: string, object: ObjectRow][],
];
