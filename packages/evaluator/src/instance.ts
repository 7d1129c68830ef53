// What a host is told of the instances that a configuration asks for.
import type { InstanceAddress, ProviderAddress } from "@yuba/addresses";
import type { ProvisionerBlock } from "@yuba/config";
import type { SourceRange } from "@yuba/diagnostics";
import type { Body } from "@yuba/hcl";
import type { ProviderDiagnostic, Provisioner, ResourceSchema } from "@yuba/providers";
import type { Path, Value } from "@yuba/values";
import type { ResourceDeclaration } from "./blueprint/declarations.js";
import type { Dependency } from "./dependency.js";

/** One instance of a resource that the configuration asks for. */
export interface Instance {
  readonly address: InstanceAddress;
  /** The address as text. */
  readonly name: string;
  readonly declaration: ResourceDeclaration;
  /** It is among `existing`, and its block no longer has its key. There is nothing to desire. */
  readonly leftover?: boolean;
  /** Waits for all that its block refers to. Gives nothing if any of that failed. */
  desire(): Promise<Desired | undefined>;
}

/** A resource instance with all that it refers to at hand. Each method reports its own mistakes, and then gives nothing. */
export interface Desired {
  readonly instance: Instance;
  readonly schema: ResourceSchema;
  readonly provider: ProviderAddress;
  /** What must be applied before its configuration is final. */
  readonly after: Dependency;
  /** Its block's body, evaluated anew at each call. */
  config(): Promise<Value | undefined>;
  /** The module's `provider_meta` for this provider, in a box because having none is no failure. */
  meta(): Promise<{ readonly value?: Value } | undefined>;
  /** Places a provider's diagnostics in the block and reports them. Answers whether all is well. */
  report(diagnostics: readonly ProviderDiagnostic[]): boolean;
  /** Reports how reading went. In a check block a failure is only a warning, and the check's own result. */
  reportRead(diagnostics: readonly ProviderDiagnostic[]): boolean;
  /** Answers whether work may go on. `self` is the object, for postconditions. */
  check(group: "precondition" | "postcondition", self?: Value): Promise<boolean>;
  provisioners(when: "create" | "destroy", self: Value): ProvisionerStep[];
  triggers(): Promise<Trigger[] | undefined>;
}

/** What deleting an object takes from the configuration. */
export interface Deletion {
  meta(source: ProviderAddress["source"]): Promise<{ readonly value?: Value } | undefined>;
  readonly hasProvisioners: boolean;
  provisioners(self: Value): ProvisionerStep[];
}

/** One entry of `replace_triggered_by`: a resource or one of its instances, and perhaps an attribute of it. */
export interface Trigger {
  readonly declaration: ResourceDeclaration;
  readonly address: InstanceAddress;
  /** It watches every instance, and `address` has no key. */
  readonly everyInstance: boolean;
  readonly path: Path;
  readonly range: SourceRange;
}

/** One `provisioner` block of one object, ready to run. */
export interface ProvisionerStep {
  readonly block: ProvisionerBlock;
  readonly provisioner: Provisioner;
  /** Each is evaluated only when its turn comes, as an earlier one may write a file that it reads. */
  evaluate(): Promise<{ readonly config: Value; readonly connection: Value } | undefined>;
}

/** The settings of one provider instance. */
export interface ProviderConfig {
  readonly address: ProviderAddress;
  readonly value: Value;
  /** Absent when the block is only implied. */
  readonly body?: Body;
  readonly after: Dependency;
}
