import type { Step } from "@yuba/execgraph";
import type { Assembly } from "./assembly.js";
import type { InstanceWork } from "./work.js";

/** A run of operations, by its first and its last. */
export interface Span {
  readonly first: Step;
  readonly last: Step;
}

export interface InstanceSteps {
  readonly work: InstanceWork;
  /** Creating, updating or reading. */
  readonly change?: Span;
  readonly deletion?: Span;
}

/** Adds one object's operations, in their order among themselves. */
export function addInstance(assembly: Assembly, work: InstanceWork): InstanceSteps {
  const { builder } = assembly;
  const { address, deposed } = work;
  const prior = (): Step => builder.add("prior", address, undefined, deposed);
  switch (work.action) {
    case "no-op":
      addUnchanged(assembly, work);
      return { work };
    case "open":
      addEphemeral(assembly, work);
      return { work };
    case "read":
      return {
        work,
        change: addDesired(assembly, work, (desired) =>
          both(assembly.withProvider(work.provider, (provider) => builder.add("read", address, [provider, desired]))),
        ),
      };
    case "create":
      return { work, change: addWrite(assembly, work) };
    case "update":
      return { work, change: addWrite(assembly, work, { updated: prior() }) };
    case "delete":
      return { work, deletion: addDelete(assembly, work, prior()) };
    case "forget": {
      const forget = builder.add("forget", address, undefined, deposed);
      return work.outlivesUsers ? { work, deletion: both(forget) } : { work };
    }
    case "forget-then-create": {
      const forget = builder.add("forget", address);
      const change = addWrite(assembly, work);
      builder.order(forget, change.first);
      return { work, change };
    }
    case "delete-then-create": {
      const deletion = addDelete(assembly, work, prior());
      const change = addWrite(assembly, work);
      builder.order(deletion.last, change.first);
      return { work, change, deletion };
    }
    case "create-then-delete": {
      const replaced = builder.add("depose", address, [prior()]);
      const change = addWrite(assembly, work, { replaced });
      if (work.leavesDeposed) return { work, change };
      // OpenTofu runs no destroy provisioner on a deposed object.
      const deletion = addDelete(assembly, { ...work, destroyProvisioners: false }, replaced);
      builder.order(change.last, deletion.first);
      return { work, change, deletion };
    }
  }
}

const both = (step: Step): Span => ({ first: step, last: step });

/** Wraps the steps that yield an instance's object in its conditions, and makes the whole wait for what it refers to. */
function addDesired(
  assembly: Assembly,
  work: InstanceWork,
  addBody: (desired: Step) => Span,
  holdsUntil?: () => Step,
): Span {
  const { builder } = assembly;
  const { address } = work;
  const desired = builder.add("desired", address);
  const precondition = work.preconditions && builder.add("precondition", address, [desired]);
  const body = addBody(desired);
  if (precondition) builder.order(precondition, body.first);
  const last = work.postconditions ? builder.add("postcondition", address, [desired, body.last]) : body.last;
  assembly.uses(work.after, desired, holdsUntil?.() ?? last);
  assembly.finished.set(address, last);
  return { first: desired, last };
}

function addWrite(
  assembly: Assembly,
  work: InstanceWork,
  { updated, replaced }: { updated?: Step; replaced?: Step } = {},
): Span {
  const { builder } = assembly;
  const { address } = work;
  return addDesired(assembly, work, (desired) => {
    let plan!: Step;
    const object = assembly.withProvider(work.provider, (provider) => {
      plan = builder.add("finalPlan", address, updated ? [provider, desired, updated] : [provider, desired]);
      return builder.add(
        updated ? "update" : "create",
        address,
        replaced ? [provider, plan, replaced] : [provider, plan],
      );
    });
    return {
      first: plan,
      last: work.createProvisioners && !updated ? builder.add("provision", address, [desired, object]) : object,
    };
  });
}

function addDelete(assembly: Assembly, work: InstanceWork, object: Step): Span {
  const { builder } = assembly;
  const { address, deposed } = work;
  const provisioned = work.destroyProvisioners ? builder.add("provisionDestroy", address, [object]) : undefined;
  const last = assembly.withProvider(work.provider, (provider) => {
    // A provisioner should not prepare for a delete that no provider is there to make.
    if (provisioned) builder.order(provider, provisioned);
    return builder.add("delete", address, [provider, provisioned ?? object], deposed);
  });
  return { first: provisioned ?? last, last };
}

/** What depends on an unchanged instance still waits for what that depends on. */
function addUnchanged(assembly: Assembly, work: InstanceWork): void {
  const { builder } = assembly;
  const { address } = work;
  if (work.preconditions || work.postconditions) {
    return void addDesired(assembly, work, (desired) => {
      const object = builder.add("prior", address);
      builder.order(desired, object);
      return both(object);
    });
  }
  const join = builder.add("join", address);
  assembly.uses(work.after, join);
  assembly.finished.set(address, join);
}

function addEphemeral(assembly: Assembly, work: InstanceWork): void {
  const { builder } = assembly;
  const { address } = work;
  let close!: Step;
  const addBody = (desired: Step): Span => {
    let lease!: Step;
    close = assembly.withProvider(work.provider, (provider) => {
      lease = builder.add("openEphemeral", address, [provider, desired]);
      return builder.add("closeEphemeral", address, [lease]);
    });
    return { first: lease, last: builder.add("ephemeralState", address, [lease]) };
  };
  builder.order(addDesired(assembly, work, addBody, () => close).last, close);
  assembly.closesAfterUsers(address, close);
}
