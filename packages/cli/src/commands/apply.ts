import type { Applied, PlanOptions, Proposal } from "@yuba/engine";
import { engineFor, runOptions } from "../engine.js";
import { readNamed } from "../files.js";
import type { Invocation } from "../invocation.js";
import { Approval, checkFlagsForSaved, conclude, destroyOptions, noteDeferred } from "./applying.js";
import { planOptions, showPlan } from "./plan.js";

async function planAndApply(cli: Invocation, options: PlanOptions): Promise<Applied> {
  const approval = new Approval<Proposal>(cli);
  const engine = engineFor(cli, {
    onEvent(event) {
      if (event.type === "applying") cli.view.applying?.(event.proposal, false);
      if (event.type === "planned") approval.planned(event.proposal, event.round, () => showPlan(cli, event.proposal));
    },
  });
  const approving = approval.options(async ({ plan: { mode, inDoubt, invocations } }) => {
    const workspace = cli.need(await engine.workspaces.current());
    return {
      mode: invocations ? "normal" : mode,
      where: workspace === "default" ? "" : ` in workspace "${workspace}"`,
      inDoubt: inDoubt !== undefined,
    };
  });
  return conclude(cli, options.mode, approval.untold(await engine.apply({ ...options, ...approving })));
}

async function applySaved(cli: Invocation, name: string): Promise<Applied> {
  const { signal } = planOptions(cli);
  checkFlagsForSaved(cli);
  const engine = engineFor(cli, {
    onEvent: (event) => event.type === "applying" && cli.view.applying?.(event.proposal, true),
  });
  const proposal = cli.need(await engine.loadPlan(readNamed(cli, name, "plan"), name));
  return conclude(cli, proposal.plan.mode, await engine.applyPlan(proposal, { ...runOptions(cli), signal }));
}

export async function apply(cli: Invocation): Promise<void> {
  const [saved] = cli.operands;
  const { counts, state, deferred } = await (saved === undefined
    ? planAndApply(cli, planOptions(cli))
    : applySaved(cli, saved));
  cli.view.applied?.(counts, "apply");
  noteDeferred(cli, deferred.length);
  cli.view.outputs?.(state.outputs);
}

export async function destroy(cli: Invocation): Promise<void> {
  const { counts } = await planAndApply(cli, destroyOptions(cli));
  cli.view.applied?.(counts, "destroy");
}

export async function refresh(cli: Invocation): Promise<void> {
  const { state } = cli.need(
    await engineFor(cli).apply({
      ...planOptions(cli),
      mode: "refresh-only",
      refresh: true,
      replace: [],
      allowEmpty: true,
    }),
  );
  cli.view.outputs?.(state.outputs);
}
