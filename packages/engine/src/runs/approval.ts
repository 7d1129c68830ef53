import { formatAddress } from "@yuba/addresses";
import { unlessAborted } from "@yuba/dag";
import { errorOf, type Diagnostic } from "@yuba/diagnostics";
import type { Plan } from "@yuba/plans";
import type { StateSession } from "@yuba/state";
import type { Report } from "../request/outcome.js";
import { blindCreates, listOf } from "../storage/doubts.js";
import type { Proposal } from "./proposal.js";

export interface ApprovalOptions {
  /**
   * Sees each plan that would change something, while the state is still locked. Only `true` approves. Without it, a
   * plan that deletes or replaces is refused unless the mode is "destroy". An abort ends the wait for its answer.
   */
  readonly approve?: (proposal: Proposal) => boolean | Promise<boolean>;
  /** `approve` shows the plan to a person, whose approval then settles the creates in doubt that it names. */
  readonly attended?: boolean;
}

/** Who approves a plan. Only a person can answer for creates in doubt, and nobody's approval covers no delete. */
export type Approver = "person" | "program" | "nobody";

export function objections(plan: Plan, session: StateSession, approver: Approver): Diagnostic[] {
  return [
    ...(approver === "person" ? [] : blindCreates(plan, session)),
    ...(approver === "nobody" ? unaskedDeletes(plan) : []),
  ];
}

/** Says whether a plan may be applied, and reports why if not. */
export async function seekApproval(
  report: Report,
  proposal: Proposal,
  session: StateSession,
  { approve, attended, signal }: ApprovalOptions & { readonly signal?: AbortSignal },
): Promise<boolean> {
  const { plan, applyable } = proposal;
  if (!applyable) return true;
  report.add(objections(plan, session, approve ? (attended ? "person" : "program") : "nobody"));
  if (report.failed || !approve) return !report.failed;
  const answer = await unlessAborted(signal, () => approve(proposal));
  if (!answer) {
    const code = answer === false ? "not-approved" : "interrupted";
    report.add([errorOf(code, "Apply cancelled", "The plan was not approved, so it was not applied.")]);
    return false;
  }
  if (attended) await session.settle(plan.inDoubt?.map(formatAddress) ?? []);
  return true;
}

function unaskedDeletes({ mode, changes }: Plan): Diagnostic[] {
  const doomed = changes.filter(
    ({ action, address }) =>
      address.mode === "managed" && (action.includes("delete") || action === "forget-then-create"),
  );
  if (mode === "destroy" || doomed.length === 0) return [];
  const names = listOf(doomed.map(({ address }) => formatAddress(address)));
  const detail = `The plan was not applied, because it deletes or replaces:${names}Give apply an "approve" function that allows it.`;
  return [errorOf("not-approved", "Approval required", detail)];
}
