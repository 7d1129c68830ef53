import { formatAddress } from "@yuba/addresses";
import type { Dependency, ResourceDeclaration } from "@yuba/evaluator";
import type { Action, DeferredChange, Invocation, ResourceChange } from "@yuba/plans";

/** All that is settled about one object. The plan's changes and its graph are both made from these. */
export interface Decision {
  /** The instance, as text. */
  readonly address: string;
  readonly deposed?: string;
  /** The block, as `dependencies` name it. */
  readonly declaration: string;
  /** The module instance; empty for the root. */
  readonly module: string;
  readonly action: Action;
  /** The provider instance, as text. */
  readonly provider: string;
  /** The reason, the values and what the state is to record. A data source that has been read for good has none. */
  readonly details?: Omit<ResourceChange, "action">;
  /** Its block, if the configuration asks for this very instance. */
  readonly block?: ResourceDeclaration;
  /** What its configuration refers to. */
  readonly after?: Dependency;
  /** What its whole block waits for, unless the order goes by instance. */
  readonly blockAfter?: Dependency;
  /** The blocks that the existing object depends on, or that the new one will. */
  readonly dependencies?: readonly string[];
  /** Those of them that the existing object was not made with. */
  readonly newDependencies?: ReadonlySet<string>;
  /** Its delete comes after the changes to what depends on it, not before. */
  readonly createBeforeDestroy?: boolean;
  /** What uses the old object is left for a later plan, and so is deleting it once it is replaced. */
  readonly leavesDeposed?: boolean;
  /** A read that waits for a change to something that it depends on. */
  readonly heldBack?: boolean;
  /** A data source in a destroy, which has only to leave the state once what depends on it is gone. */
  readonly unmanaged?: boolean;
  /** No target waits for it, so it is planned but not applied. */
  readonly skipped?: boolean;
  readonly preconditions?: boolean;
  readonly postconditions?: boolean;
  readonly createProvisioners?: boolean;
  readonly destroyProvisioners?: boolean;
  /** The actions that its change triggers, in the order in which they run. */
  readonly invocations?: readonly PlannedInvocation[];
  /** A check's data source, which is read once every change has been made. */
  readonly last?: boolean;
}

/** One run of an action, with what its order depends on. */
export interface PlannedInvocation {
  readonly invocation: Invocation;
  /** The provider instance, as text. */
  readonly provider: string;
  /** What its configuration refers to. */
  readonly after: Dependency;
}

/** Its old object is deleted after the changes to what depends on it. */
export function lingers({ action, deposed, createBeforeDestroy }: Decision): boolean {
  return action === "delete" ? deposed !== undefined || Boolean(createBeforeDestroy) : action === "create-then-delete";
}

export function deletes({ action }: Pick<Decision, "action">): boolean {
  return action.includes("delete");
}

/** Applying has something to do for it, if only to judge its conditions. */
export function isAtWork({ action, preconditions, postconditions }: Decision): boolean {
  return action !== "no-op" || Boolean(preconditions || postconditions);
}

/** What waits for this waits until the instance's value is final. */
export function completionOf({ address }: Decision): Dependency {
  return { kind: "instance", address };
}

export function nameOf({ address, deposed }: Pick<ResourceChange, "address" | "deposed">): string {
  return deposed ? `${formatAddress(address)} (deposed object ${deposed})` : formatAddress(address);
}

/** The entry for an object that must wait for a later plan. */
export function deferralOf(
  object: Pick<ResourceChange, "address" | "deposed" | "provider">,
  reason: DeferredChange["reason"],
): DeferredChange {
  const { mode, type, name } = object.address;
  return { address: nameOf(object), mode, type, name, provider: object.provider.source, reason };
}
