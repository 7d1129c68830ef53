import type { Step } from "@yuba/execgraph";
import type { Decision } from "../decision.js";
import type { Assembly } from "./assembly.js";

/** A run of operations, by its first and its last, which gives a result of kind `R`. */
export interface Span<R = unknown> {
  readonly first: Step;
  readonly last: Step<R>;
}

export interface InstanceSteps {
  readonly decision: Decision;
  /** Creating, updating or reading. */
  readonly change?: Span;
  readonly deletion?: Span;
}

/** Adds one object's operations, in their order among themselves. */
export function addInstance(assembly: Assembly, decision: Decision): InstanceSteps {
  const { builder } = assembly;
  const { address, deposed } = decision;
  const prior = (): Step<"object"> => builder.add("prior", address, undefined, deposed);
  const forget = (): Step => builder.add("forget", address, undefined, deposed);
  switch (decision.action) {
    case "no-op":
      if (!deposed) addUnchanged(assembly, decision);
      return { decision };
    case "open":
      addEphemeral(assembly, decision);
      return { decision };
    case "read":
      return {
        decision,
        change: addDesired(assembly, decision, (desired) =>
          only(
            assembly.withProvider(decision.provider, (provider) => builder.add("read", address, { provider, desired })),
          ),
        ),
      };
    case "create":
      return { decision, change: addWrite(assembly, decision) };
    case "update":
      return { decision, change: addWrite(assembly, decision, { prior: prior() }) };
    case "delete":
      return { decision, deletion: decision.unmanaged ? only(forget()) : addDelete(assembly, decision, prior()) };
    case "forget":
      forget();
      return { decision };
    case "forget-then-create": {
      const forgotten = forget();
      const change = addWrite(assembly, decision);
      builder.order(forgotten, change.first);
      return { decision, change };
    }
    case "delete-then-create": {
      const deletion = addDelete(assembly, decision, prior());
      const change = addWrite(assembly, decision);
      builder.order(deletion.last, change.first);
      return { decision, change, deletion };
    }
    case "create-then-delete": {
      const replaced = builder.add("depose", address, { prior: prior() });
      const change = addWrite(assembly, decision, { replaced });
      if (decision.leavesDeposed) return { decision, change };
      // OpenTofu runs no destroy provisioner on a deposed object.
      const deletion = addDelete(assembly, { ...decision, destroyProvisioners: false }, replaced);
      builder.order(change.last, deletion.first);
      return { decision, change, deletion };
    }
  }
}

const only = <R>(step: Step<R>): Span<R> => ({ first: step, last: step });

function addWaits(assembly: Assembly, { after, blockAfter }: Decision, first: Step, last?: Step): void {
  assembly.uses(after, first, last);
  assembly.uses(blockAfter, first, last);
}

/** Wraps the steps that yield an instance's object in its conditions, and makes the whole wait for what it refers to. */
function addDesired(
  assembly: Assembly,
  decision: Decision,
  addBody: (desired: Step<"desired">) => Span<"object">,
  holdsUntil?: () => Step,
): Span {
  const { builder } = assembly;
  const { address } = decision;
  const desired = builder.add("desired", address);
  const precondition = decision.preconditions && builder.add("precondition", address, { desired });
  const body = addBody(desired);
  if (precondition) builder.order(precondition, body.first);
  const last = decision.postconditions
    ? builder.add("postcondition", address, { desired, object: body.last })
    : body.last;
  addWaits(assembly, decision, desired, holdsUntil?.() ?? last);
  assembly.finished.set(address, last);
  return { first: desired, last };
}

function addWrite(
  assembly: Assembly,
  decision: Decision,
  { prior, replaced }: { prior?: Step<"object">; replaced?: Step<"object"> } = {},
): Span {
  const { builder } = assembly;
  const { address } = decision;
  return addDesired(assembly, decision, (desired) => {
    let plan!: Step<"plan">;
    const object = assembly.withProvider(decision.provider, (provider) => {
      plan = builder.add("finalPlan", address, { provider, desired, prior });
      return prior
        ? builder.add("update", address, { provider, plan })
        : builder.add("create", address, { provider, plan, replaced });
    });
    const provisions = decision.createProvisioners && !prior;
    return { first: plan, last: provisions ? builder.add("provision", address, { desired, object }) : object };
  });
}

function addDelete(assembly: Assembly, decision: Decision, object: Step<"object">): Span {
  const { builder } = assembly;
  const { address, deposed } = decision;
  const provisioned = decision.destroyProvisioners ? builder.add("provisionDestroy", address, { object }) : undefined;
  const last = assembly.withProvider(decision.provider, (provider) => {
    // A provisioner should not prepare for a delete that no provider is there to make.
    if (provisioned) builder.order(provider, provisioned);
    return builder.add("delete", address, { provider, object: provisioned ?? object }, deposed);
  });
  return { first: provisioned ?? last, last };
}

/** What depends on an unchanged instance still waits for what that depends on. */
function addUnchanged(assembly: Assembly, decision: Decision): void {
  const { builder } = assembly;
  const { address } = decision;
  if (decision.preconditions || decision.postconditions) {
    addDesired(assembly, decision, (desired) => {
      const object = builder.add("prior", address);
      builder.order(desired, object);
      return only(object);
    });
    return;
  }
  const join = builder.add("join", address);
  addWaits(assembly, decision, join);
  assembly.finished.set(address, join);
}

function addEphemeral(assembly: Assembly, decision: Decision): void {
  const { builder } = assembly;
  const { address } = decision;
  let close!: Step;
  const addBody = (desired: Step<"desired">): Span<"object"> => {
    let lease!: Step<"lease">;
    close = assembly.withProvider(decision.provider, (provider) => {
      lease = builder.add("openEphemeral", address, { provider, desired });
      return builder.add("closeEphemeral", address, { lease });
    });
    return { first: lease, last: builder.add("ephemeralState", address, { lease }) };
  };
  builder.order(addDesired(assembly, decision, addBody, () => close).last, close);
  assembly.closesAfterUsers(address, close);
}
