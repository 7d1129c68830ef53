// The choice of action, from plain facts.
import type { InstanceKey } from "@yuba/addresses";
import type { Repetition } from "@yuba/config";
import type { PlannedObject } from "@yuba/lifecycle";
import type { Action, ActionReason } from "@yuba/plans";

export interface Facts {
  /** What the provider says it takes. A tainted object is not shown to it, so for one it says "create". */
  readonly planned: PlannedObject["action"];
  readonly tainted?: boolean;
  /** By `replace_triggered_by`. */
  readonly triggered?: boolean;
  /** By `-replace`. */
  readonly requested?: boolean;
  /** The block has `create_before_destroy`, or inherits it. */
  readonly createFirst?: boolean;
  /** The block has `destroy = false`. */
  readonly forgets?: boolean;
}

/** For an instance that the configuration asks for. */
export function chooseAction(facts: Facts): { readonly action: Action; readonly reason?: ActionReason } {
  const { planned, tainted, triggered, requested, createFirst, forgets } = facts;
  const replacement = forgets ? "forget-then-create" : createFirst ? "create-then-delete" : "delete-then-create";
  const action = planned === "replace" || tainted ? replacement : planned;
  if (triggered) return { action, reason: "replace_by_triggers" };
  if (tainted) return { action, reason: "replace_because_tainted" };
  if (planned !== "replace") return { action };
  return { action, reason: requested ? "replace_by_request" : "replace_because_cannot_update" };
}

/** For an object that is no longer wanted: `destroy` as its block says it, else its `removed` block, else the state. */
export function chooseRemoval(destroy: {
  readonly block?: boolean;
  readonly removed?: boolean;
  readonly stored: boolean;
}): "delete" | "forget" {
  return (destroy.block ?? destroy.removed ?? destroy.stored) ? "delete" : "forget";
}

const LOST_KEY = {
  enabled: "delete_because_enabled_false",
  count: "delete_because_count_index",
  for_each: "delete_because_each_key",
} as const;

/** Why an object goes whose block is still there. */
export function lostKeyReason(repetition: Repetition["kind"] | undefined, key: InstanceKey): ActionReason {
  const fitting = key === undefined ? "enabled" : typeof key === "number" ? "count" : "for_each";
  return repetition === fitting ? LOST_KEY[fitting] : "delete_because_wrong_repetition";
}
