import { formatAddress } from "@yuba/addresses";
import { applyPlan } from "@yuba/applying";
import type { GivenVariable } from "@yuba/config";
import { errorOf } from "@yuba/diagnostics";
import type { SlotOptions } from "@yuba/lifecycle";
import { upgradePlan } from "@yuba/planning";
import type { Plan } from "@yuba/plans";
import type { Recorder, State, StateSession } from "@yuba/state";
import { toPlain } from "@yuba/values";
import type { Context } from "../request/context.js";
import type { Report } from "../request/outcome.js";
import { withLockedRun, makePlan, slotOptions, type ParallelismOptions, type PlanOptions } from "./plan.js";
import { aboutPlan, sourceOf, type Proposal } from "./proposal.js";
import { redactOutputs, type RedactedOutput } from "./review.js";
import { addressesInDoubt, doubtWarnings } from "../storage/doubts.js";
import { seekApproval, type ApprovalOptions } from "./approval.js";
import type { LockingOptions } from "../storage/session.js";
import { settingsFor, type Prepared } from "../configuration/prepare.js";

/** How to carry out a plan that is already made. */
export type RunOptions = LockingOptions & ParallelismOptions;

/** What to plan, and who approves it. */
export interface ApplyOptions extends Omit<PlanOptions, "generateConfigOut">, ApprovalOptions {
  /** Allows deferral, and plans and applies in rounds until nothing is deferred. */
  readonly converge?: boolean;
}

/** What an apply did, also when it failed part of the way. */
export interface Applied {
  readonly state: State;
  /** The root outputs as plain JavaScript, sensitive ones included. */
  readonly outputs: Readonly<Record<string, unknown>>;
  /** The same as they may be shown: each says whether it is sensitive, and has a value only if not. */
  readonly redactedOutputs: Readonly<Record<string, RedactedOutput>>;
  /** How many objects were really changed, in all rounds together. */
  readonly counts: Counts;
  /** What is still left for a later plan. */
  readonly deferred: Plan["deferred"];
}

export interface Counts {
  readonly added: number;
  readonly changed: number;
  readonly destroyed: number;
  readonly imported: number;
  readonly forgotten: number;
  /** The runs of actions, if there were any. */
  readonly invoked?: number;
}

const NO_COUNTS: Counts = { added: 0, changed: 0, destroyed: 0, imported: 0, forgotten: 0 };

const COUNTED = {
  create: "added",
  update: "changed",
  delete: "destroyed",
  import: "imported",
  forget: "forgotten",
} as const;

export function plainOutputs({ outputs }: State): Record<string, unknown> {
  return Object.fromEntries(Array.from(outputs, ([name, { value }]) => [name, toPlain(value)]));
}

type Runnable = Prepared & { readonly variables: ReadonlyMap<string, GivenVariable> };

/** Does what a plan says, and tells the recorder of each result. Saving the new state is left to the caller. */
export async function execute(
  context: Context,
  report: Report,
  proposal: Proposal,
  { blueprint, providers, variables, override, remembered }: Runnable,
  recorder: Recorder,
  slots: SlotOptions,
  earlier: Counts = NO_COUNTS,
): Promise<Applied> {
  const plan = upgradePlan(sourceOf(proposal).saved.plan, blueprint);
  const counts = { ...earlier };
  context.emit(aboutPlan({ type: "applying" } as const, proposal));
  const { value: state, diagnostics } = await context.trace("Apply", { mode: plan.mode }, () =>
    applyPlan({
      ...slots,
      ...context.observers,
      plan,
      blueprint,
      providers,
      settings: { ...settingsFor(context, "apply", variables, plan.timestamp), remembered },
      override,
      recorder,
      showSensitive: context.options.showSensitive,
      onAction(event) {
        if (event.stage === "complete") counts.invoked = (counts.invoked ?? 0) + 1;
        context.emit(event);
      },
      onProgress(event) {
        const action = event.type === "complete" && event.task.action;
        if (action && action in COUNTED) counts[COUNTED[action as keyof typeof COUNTED]]++;
        context.emit(event);
      },
    }),
  );
  report.add(diagnostics);
  return {
    state,
    outputs: plainOutputs(state),
    redactedOutputs: redactOutputs(state),
    counts,
    deferred: plan.deferred,
  };
}

/** Applies a plan to the state that it was made from, and saves whatever comes of it. */
export async function carryOut(
  context: Context,
  report: Report,
  proposal: Proposal,
  run: Runnable & { readonly session: StateSession },
  slots: SlotOptions,
  earlier?: Counts,
): Promise<Applied> {
  const { session, providers } = run;
  const flush = (): Promise<void> => session.flush();
  slots.signal?.addEventListener("abort", flush);
  const applied = await execute(context, report, proposal, run, session, slots, earlier);
  slots.signal?.removeEventListener("abort", flush);
  const save = async (): Promise<void> => {
    await session.save(applied.state);
    await session.settle(
      proposal.plan.changes.flatMap(({ importing, address }) => (importing ? formatAddress(address) : [])),
    );
  };
  await Promise.all([
    context.trace("Save state", {}, save).catch((thrown) => report.addThrown(thrown)),
    providers.closeAll(),
  ]);
  report.forget(({ code }) => code === "in-doubt");
  report.add(doubtWarnings(addressesInDoubt(session)));
  return applied;
}

/** Plans and applies under one lock, in rounds if it is to converge. */
export function planAndApply(context: Context, report: Report, options: ApplyOptions): Promise<Applied | undefined> {
  const { converge } = options;
  return withLockedRun(context, report, { ...options, operation: "OperationTypeApply" }, async (run) => {
    const slots = slotOptions(context, report, run.configuration, run.available, options);
    let applied: Applied | undefined;
    const seen = new Set<string>();
    const allowDeferral = converge || options.allowDeferral;
    let earlier: Plan["changes"] = [];
    for (let round = 1; ; round++) {
      const proposal = await makePlan(context, report, run, { ...options, allowDeferral }, { earlier });
      if (proposal) context.emit(aboutPlan({ type: "planned", round } as const, proposal));
      if (!proposal || report.failed) return applied;
      const { deferred, changes } = proposal.plan;
      const stillWaiting = deferred.map(({ address }) => address).join("\n  ");
      const knot = converge && report.diagnostics.find(({ code }) => code === "no-progress");
      if (knot) {
        report.forget((one) => one === knot);
        report.add([errorOf("no-progress", "Cannot converge", knot.detail, knot.subject)]);
        return applied;
      }
      if (converge && deferred.length > 0 && (!proposal.hasChanges || seen.has(stillWaiting))) {
        const detail = `Round ${round} would bring these no nearer, because what they wait for is unknown in every plan:\n  ${stillWaiting}\n\nMake their keys and their providers' settings depend only on values that stay the same once applied.`;
        report.add([errorOf("no-progress", "Cannot converge", detail)]);
        return applied;
      }
      if (!(await seekApproval(report, proposal, run.session, options))) return applied;
      // The checks are judged again now, and what they said of the plan would only contradict that.
      report.forget(({ code }) => code === "assertion" || code === "assertion-unknown");
      applied = await carryOut(context, report, proposal, run, slots, applied?.counts);
      if (report.failed || !converge || deferred.length === 0) return applied;
      earlier = earlier.concat(changes.filter(({ action }) => action !== "no-op"));
      seen.add(stillWaiting);
    }
  });
}
