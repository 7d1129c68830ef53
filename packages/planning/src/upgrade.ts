import { formatDeclaration } from "@yuba/addresses";
import { Relations, type Blueprint } from "@yuba/evaluator";
import type { Plan } from "@yuba/plans";
import { recordsFor } from "./reconcile/create-first.js";

/**
 * Adds to a plan of format 1 what the state is to record of each object, from the configuration that was saved with it.
 * Its actions and its order stay as they were. A later plan is given back as it is.
 */
export function upgradePlan(plan: Plan, blueprint: Blueprint): Plan {
  if (plan.changes.some(({ recorded }) => recorded)) return plan;
  const choices = plan.changes.map(({ address, action, deposed }) => ({
    declaration: formatDeclaration(address),
    action,
    deposed,
  }));
  const recordOf = recordsFor(blueprint, new Relations(blueprint, "apply"), choices);
  return { ...plan, changes: plan.changes.map((change, at) => ({ ...change, recorded: recordOf(choices[at]!) })) };
}
