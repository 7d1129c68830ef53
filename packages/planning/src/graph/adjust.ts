import { formatDeclaration } from "@yuba/addresses";
import { hasErrors, type Result } from "@yuba/diagnostics";
import type { ExecutionGraph } from "@yuba/execgraph";
import type { OutputChange } from "@yuba/plans";
import { deferralOf, type Pass } from "../pass.js";
import { buildGraph } from "./build.js";
import { lingers } from "./delete-order.js";
import { graphInput } from "./from-plan.js";
import type { InstanceWork } from "./work.js";

const keyOf = ({ address, deposed }: InstanceWork): string => (deposed ? `${address} ${deposed}` : address);

/** The graph of a finished pass. A few deletes can be settled only now that all the changes are known. */
export function graphOf(pass: Pass, outputs: readonly OutputChange[]): Result<ExecutionGraph> {
  holdBackDeletes(pass);
  for (;;) {
    const built = buildGraph(graphInput(pass, outputs));
    if (!hasErrors(built.diagnostics) || !spreadCreateBeforeDestroy(pass)) return built;
  }
}

const CHANGES_NOTHING: ReadonlySet<string> = new Set(["no-op", "read", "open"]);

/** An object whose change is deferred still uses what it did, so what can outlast this plan does. */
function holdBackDeletes(pass: Pass): void {
  if (pass.deferred.length === 0) return;
  const { selection } = pass.options;
  const stillUsed = new Set<string>();
  for (const [name, { address, current }] of pass.instances) {
    const declaration = pass.planning.inputs.blueprint.resources.get(formatDeclaration(address));
    if (pass.changes.has(name) || !(declaration ? selection.takes(declaration, address) : selection.names(address)))
      continue;
    for (const dependency of current?.dependencies ?? []) stillUsed.add(dependency);
  }
  const canWait = ({ action, declaration }: InstanceWork): boolean => action === "delete" && stillUsed.has(declaration);
  // What is deferred may wait for a read, and that for a delete. With nothing else left to do, the delete goes ahead.
  const stalled = pass.work.every((work) => canWait(work) || CHANGES_NOTHING.has(work.action));
  const isDue = (work: InstanceWork): boolean => stalled && pass.awaited.has(work.declaration) && !lingers(work);
  for (const work of pass.work.splice(0)) {
    if (!canWait(work) || isDue(work)) {
      pass.work.push(stillUsed.has(work.declaration) ? { ...work, leavesDeposed: true } : work);
      continue;
    }
    pass.deferred.push(deferralOf(pass.changes.get(keyOf(work))!, "deferred_prereq"));
    pass.changes.delete(keyOf(work));
  }
}

/**
 * `create_before_destroy` spreads along the configuration's dependencies, but an old object lingers with those
 * that it was made with. Where that leaves no order at all, it spreads along these too. Answers whether it did.
 */
function spreadCreateBeforeDestroy({ work: all, changes }: Pass): boolean {
  const outlived = new Set(all.filter(lingers).flatMap(({ dependencies = [] }) => dependencies));
  const early = (work: InstanceWork): boolean =>
    outlived.has(work.declaration) && work.action.startsWith("delete") && !lingers(work);
  const spreads = all.some(early);
  all.forEach((work, at) => {
    if (!early(work)) return;
    const action = work.action === "delete" ? "delete" : "create-then-delete";
    all[at] = { ...work, action, createBeforeDestroy: true };
    changes.set(keyOf(work), { ...changes.get(keyOf(work))!, action });
  });
  return spreads;
}
