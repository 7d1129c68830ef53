import type { Step } from "@yuba/execgraph";
import { invocationName } from "@yuba/plans";
import type { PlannedInvocation } from "../decision.js";
import type { Assembly } from "./assembly.js";
import { STRENGTH } from "./delete-order.js";
import type { InstanceSteps } from "./instances.js";

export function addInvocation(assembly: Assembly, { invocation, provider: address, after }: PlannedInvocation): Step {
  const step = assembly.withProvider(address, (provider) =>
    assembly.builder.add("invoke", invocationName(invocation), { provider }),
  );
  assembly.uses(after, step);
  return step;
}

/** A change's actions run one by one. What depends on the object does not wait for those that follow it. */
export function addTriggered(assembly: Assembly, { decision, change, deletion }: InstanceSteps): void {
  const { builder } = assembly;
  if (!change || !decision.invocations) return;
  let previous: Step | undefined;
  for (const planned of decision.invocations) {
    const step = addInvocation(assembly, planned);
    if (previous) builder.order(previous, step);
    previous = step;
    if (planned.invocation.trigger!.event.startsWith("after")) {
      builder.order(change.last, step);
      continue;
    }
    assembly.uses(decision.after, step);
    assembly.uses(decision.blockAfter, step);
    builder.order(step, change.first);
    if (deletion) builder.order(step, deletion.first, STRENGTH.actionBeforeDelete);
  }
}
