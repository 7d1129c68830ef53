import { formatAddress } from "@yuba/addresses";
import type { Diagnostic } from "@yuba/diagnostics";
import type { Plan } from "@yuba/plans";
import { identify } from "../configuration/links.js";
import { checked, invalidCall } from "../request/check.js";
import type { Context } from "../request/context.js";
import { outcomeOf, type Outcome, type Report } from "../request/outcome.js";
import { currentStorage, withSession } from "../storage/session.js";
import * as takes from "../arguments.js";
import type { Applied, RunOptions } from "./apply.js";
import { objections, type Approver } from "./approval.js";
import { makePlan, withLockedRun, type PlanOptions } from "./plan.js";
import { sourceOf, type Proposal } from "./proposal.js";
import { applyInSession, readyToApply, storageFor, type HoldOptions } from "./saved-plan.js";

/** A state whose lock is held. Make one request of it at a time. */
export interface HeldState {
  /** As `Engine.links` names stores. */
  readonly store: string | undefined;
  /** Absent while nothing is stored. */
  readonly lineage: string | undefined;
  /** What opening it had to tell, such as of a journal that was recovered. */
  readonly diagnostics: readonly Diagnostic[];
  /** Objects that were changed under this hold are not changed again, so that plans and applies in rounds converge. */
  plan(options?: PlanOptions): Promise<Outcome<Proposal>>;
  /** Gives the errors for which `apply` would refuse a plan, and changes nothing. */
  check(proposal: Proposal, approver: Approver): Promise<Outcome<void>>;
  /** Applies a plan that `approver` has approved. */
  apply(proposal: Proposal, approver: Approver, options?: RunOptions): Promise<Outcome<Applied>>;
}

export async function withHeldState<T>(
  context: Context,
  report: Report,
  { purpose = "apply", ...locking }: HoldOptions,
  use: (held: HeldState) => Promise<T>,
): Promise<T> {
  const storage = await (typeof purpose === "string"
    ? currentStorage(context, report)
    : storageFor(context, report, purpose));
  const store = await identify(context, storage.backend);
  const operation = purpose === "plan" ? "OperationTypePlan" : "OperationTypeApply";
  return withSession(context, report, storage, { ...locking, operation }, async (session) => {
    const hold = { storage, session };
    let earlier: Plan["changes"] = [];
    let released = false;
    const request = <R>(work: (own: Report) => Promise<R>): Promise<Outcome<R>> =>
      outcomeOf((own) => (released ? Promise.reject(invalidCall("The state is no longer held.")) : work(own)));
    const vet = async (own: Report, proposal: Proposal, approver: Approver): Promise<void> => {
      const { plan, backend } = sourceOf(proposal).saved;
      if (plan.errored || backend !== storage.backend)
        throw invalidCall("A held state takes only a whole plan: one that it made, or the one that it is held for.");
      await readyToApply(context, own, proposal, hold);
      own.check(objections(plan, session, checked("approver", takes.APPROVER, approver)));
    };
    const held: HeldState = {
      store,
      lineage: session.snapshot?.lineage,
      diagnostics: report.diagnostics.splice(0),
      plan: (options = {}) =>
        request(async (own) => {
          const asked = { ...checked("options", takes.PLAN, options), operation };
          return (await withLockedRun(
            context,
            own,
            asked,
            (run) => makePlan(context, own, run, asked, { earlier }),
            hold,
          ))!;
        }),
      check: (proposal, approver) => request((own) => vet(own, proposal, approver)),
      apply: (proposal, approver, options = {}) =>
        request(async (own) => {
          checked("options", takes.RUN, options);
          await vet(own, proposal, approver);
          const { inDoubt = [], changes } = sourceOf(proposal).saved.plan;
          if (approver === "person") await session.settle(inDoubt.map(formatAddress));
          earlier = earlier.concat(changes.filter(({ action }) => action !== "no-op"));
          return applyInSession(context, own, proposal, hold, options);
        }),
    };
    return use(held).finally(() => (released = true));
  });
}
