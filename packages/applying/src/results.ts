import type { Desired, ProviderConfig } from "@yuba/evaluator";
import type { Activity, Conversation, Lease, LiveObject, PlannedObject } from "@yuba/lifecycle";
import type { ResourceChange } from "@yuba/plans";
import type { Provider } from "@yuba/providers";
import type { StoredObject } from "@yuba/state";
import type { Value } from "@yuba/values";

/** An object on its way through the graph. */
export interface ObjectResult {
  readonly change: ResourceChange;
  readonly live: LiveObject;
  /** Absent for what is never stored. */
  readonly stored?: StoredObject;
  /** The key that it has among the deposed objects, or will have once it is replaced. */
  readonly deposed?: string;
  /** A create that is complete only after its provisioners, or a delete that began with them. */
  readonly activity?: Activity;
}

/** The operands of whatever takes an instance's configuration to its provider. */
export type Addressed = Pick<Results, "provider" | "desired">;

export interface FinalPlan {
  readonly change: ResourceChange;
  readonly desired: Desired;
  readonly conversation: Conversation;
  readonly config: Value;
  readonly prior?: ObjectResult;
  readonly planned: PlannedObject;
}

/** What each kind of result in the graph is here. */
export interface Results {
  readonly providerConfig: ProviderConfig;
  readonly provider: Provider;
  readonly desired: Desired;
  readonly object: ObjectResult;
  readonly plan: FinalPlan;
  readonly lease: Lease & { readonly desired: Desired };
}
