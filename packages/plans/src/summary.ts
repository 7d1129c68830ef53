import { compareAddresses, formatAddress, formatCallAddress } from "@yuba/addresses";
import type { Invocation, Plan, ResourceChange } from "./model.js";

/** A replacement counts twice: once for the old object and once for the new. */
export interface PlanSummary {
  readonly add: number;
  readonly change: number;
  readonly remove: number;
  readonly import: number;
  readonly forget: number;
  /** The runs of actions, if there are any. */
  readonly invoke?: number;
}

/** Counts the managed objects that a plan adds, changes, removes, imports and forgets, and the actions that it runs. */
export function summarizePlan({ changes, invocations = [] }: Pick<Plan, "changes" | "invocations">): PlanSummary {
  const counts = { add: 0, change: 0, remove: 0, import: 0, forget: 0 };
  for (const { address, action, importing } of changes) {
    if (address.mode !== "managed") continue;
    if (importing) counts.import++;
    if (action === "update") counts.change++;
    if (action.includes("create")) counts.add++;
    if (action.includes("delete")) counts.remove++;
    if (action.includes("forget")) counts.forget++;
  }
  return invocations.length > 0 ? { ...counts, invoke: invocations.length } : counts;
}

/** Tells one run of an action from every other in its plan: `action.a.b (after_create 0.1 of c.d)`. */
export function invocationName({ action, trigger }: Pick<Invocation, "action" | "trigger">): string {
  const cause =
    trigger && ` (${trigger.event} ${trigger.block}.${trigger.index} of ${formatAddress(trigger.resource)})`;
  return formatCallAddress(action) + (cause ?? "");
}

/** Whether the object had another address before this plan. */
export function hasMoved({ address, previousAddress }: ResourceChange): boolean {
  return previousAddress !== undefined && compareAddresses(address, previousAddress) !== 0;
}

/** Whether the plan acts on, moves or imports an object, changes an output or runs an action. Drift alone is no change. */
export function hasChanges({
  changes,
  outputs,
  invocations = [],
}: Pick<Plan, "changes" | "outputs" | "invocations">): boolean {
  return (
    invocations.length > 0 ||
    changes.some((one) => one.action !== "open" && (one.action !== "no-op" || hasMoved(one) || one.importing)) ||
    outputs.some(({ action }) => action !== "no-op")
  );
}

/** Whether there is any point in applying the plan. */
export function isApplyable(plan: Plan): boolean {
  return !plan.errored && (hasChanges(plan) || (plan.mode === "refresh-only" && plan.refreshChangedState));
}

/** The drift that a program is told of: all of it, but for mere moves outside a refresh-only plan. */
export function reportedDrift({ mode, drift }: Pick<Plan, "mode" | "drift">): readonly ResourceChange[] {
  return drift.filter((one) => !isDroppedRead(one) && (mode === "refresh-only" || one.action !== "no-op"));
}

/** The drift that is worth a person's attention: in a refresh-only plan all, and otherwise what the changes use. */
export function relevantDrift(plan: Pick<Plan, "mode" | "drift" | "relevantAttributes">): readonly ResourceChange[] {
  const drift = reportedDrift(plan);
  if (plan.mode === "refresh-only" || drift.length === 0) return drift;
  const relevant = new Set(plan.relevantAttributes.map(({ address }) => formatAddress(address)));
  return drift.filter(({ address }) => relevant.has(formatAddress(address)));
}

/** A data source that only leaves the state, which is no news to anyone. */
export function isDroppedRead({ address, action }: ResourceChange): boolean {
  return address.mode === "data" && action === "delete";
}
