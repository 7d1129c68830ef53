import { formatDeclaration, formatModule } from "@yuba/addresses";
import type { Diagnostic } from "@yuba/diagnostics";
import type { Desired, Resolution } from "@yuba/evaluator";
import type { Action, DeferredChange, ResourceChange } from "@yuba/plans";
import { blockType } from "@yuba/providers";
import type { StoredObject } from "@yuba/state";
import { mark, unknownValue } from "@yuba/values";
import type { Place } from "../connections.js";
import { deferralOf, deletes, type Decision } from "../decision.js";
import type { Prior } from "../prior/objects.js";
import type { Scope } from "../scope.js";

/** What a step found out about one object. After an error it holds as much as was known by then. */
export interface Finding {
  readonly prior?: Prior;
  readonly decision?: Decision;
  readonly deferred?: DeferredChange;
  /** What references to it see. Without one, nothing that refers to it is planned. */
  readonly resolution?: Resolution;
  /** Beside those that the evaluator has reported. */
  readonly diagnostics?: readonly Diagnostic[];
  /** The object's name, if the step gave up on it because of an error that was reported elsewhere. */
  readonly failed?: string;
  /** It was read, but what it gave is true only once something outside this plan has been applied. */
  readonly provisional?: boolean;
  /** Closes an ephemeral resource that was opened. */
  readonly close?: () => Promise<unknown>;
}

export function placeOf({ instance: { address, name }, provider }: Desired): Place {
  return { address, name, provider };
}

/** Leaves an instance for a later plan. */
export function defer(desired: Desired, reason: DeferredChange["reason"]): Finding {
  const unknown = unknownValue(blockType(desired.schema.block));
  const value = desired.instance.address.mode === "ephemeral" ? mark(unknown, "ephemeral") : unknown;
  return { deferred: deferralOf(placeOf(desired), reason), resolution: { value, deferred: true } };
}

type Details = Omit<ResourceChange, "action" | "address" | "provider" | "deposed" | "previousAddress">;

/** Completes an action with all that its order depends on. `stored` is the object in the prior state. */
export function decisionFor(
  { moves, history, relations, evaluator, connections }: Scope,
  place: Place,
  action: Action,
  details: Details | undefined,
  { desired, stored }: { readonly desired?: Desired; readonly stored?: StoredObject } = {},
): Decision {
  const { address, name, provider, deposed } = place;
  const block = desired?.instance.declaration;
  const { preconditions = [], postconditions = [], provisioners = [], check } = block?.resource ?? {};
  const previousAddress = moves.origins.get(name)?.address;
  const recorded = stored && action !== "no-op" ? history.dependenciesOf(place, stored) : undefined;
  return {
    address: name,
    deposed,
    declaration: block?.address ?? formatDeclaration(address),
    module: formatModule(address.module),
    action,
    provider: connections.nameOf(provider),
    details: details && { address, previousAddress, deposed, provider, recorded: undefined, ...details },
    block,
    after: desired?.after,
    blockAfter: undefined,
    dependencies: recorded?.dependencies ?? (block && relations.dependencies(block)),
    newDependencies: recorded?.newDependencies,
    createBeforeDestroy: stored?.createBeforeDestroy,
    // What was read while planning has been judged for good.
    preconditions: details !== undefined && preconditions.length > 0,
    postconditions: details !== undefined && postconditions.length > 0,
    createProvisioners: provisioners.some(({ when }) => when === "create"),
    destroyProvisioners:
      deletes({ action }) && !deposed && !stored?.tainted && evaluator.deletionOf(address).hasProvisioners,
    last: check !== undefined,
  };
}
