import type { PlanOptions } from "@yuba/engine";
import type { RootsApplied, RootsProposal } from "@yuba/roots";
import { Approval, checkFlagsForSaved, conclude, destroyOptions, noteDeferred } from "../commands/applying.js";
import { concludePlan, planOptions } from "../commands/plan.js";
import { engineFor, runOptions } from "../engine.js";
import { writePrivate } from "../files.js";
import type { Invocation } from "../invocation.js";
import { forRoots, loadPlan, rootsFor, within } from "./roots.js";

/** What was applied, and the last plan of each root that it came from. */
type Done = readonly [RootsApplied, RootsProposal["roots"]];

export async function plan(cli: Invocation): Promise<number> {
  const out = cli.flags.text("out");
  const outcome = await rootsFor(cli).plan(forRoots(planOptions(cli)));
  if (outcome.value) cli.view.rootsPlan?.(outcome.value);
  const proposal = cli.need(outcome);
  if (out) writePrivate(cli, out, "plan", await proposal.save());
  return concludePlan(cli, proposal.applyable);
}

async function workspacesOf(cli: Invocation, { roots }: RootsProposal): Promise<string> {
  const byWorkspace = new Map<string, string[]>();
  for (const { name } of roots) {
    const workspace = cli.need(await engineFor(cli, { directory: cli.path(name) }).workspaces.current());
    if (workspace !== "default") byWorkspace.set(workspace, [...(byWorkspace.get(workspace) ?? []), name]);
  }
  return Array.from(byWorkspace, ([workspace, names]) => ` in workspace "${workspace}" of ${names.join(", ")}`).join(
    " and",
  );
}

async function planAndApply(cli: Invocation, options: PlanOptions): Promise<Done> {
  const approval = new Approval<RootsProposal>(cli);
  let planned: RootsProposal["roots"] = [];
  const roots = rootsFor(cli, (event) => {
    if (event.type !== "planned") return;
    planned = planned.concat(event.proposal.roots);
    approval.planned(event.proposal, event.round, () => cli.view.rootsPlan?.(event.proposal));
  });
  const approving = approval.options(async (proposal) => ({
    mode: proposal.mode,
    where: await workspacesOf(cli, proposal),
    inDoubt: proposal.roots.some((root) => root.proposal.plan.inDoubt),
  }));
  const outcome = await roots.apply({ ...forRoots(options), ...approving });
  return [conclude(cli, options.mode, approval.untold(outcome)), planned];
}

async function applySaved(cli: Invocation, name: string): Promise<Done> {
  checkFlagsForSaved(cli);
  const roots = rootsFor(cli, (told) => {
    if (told.type === "engine" && told.event.type === "applying") cli.view.applying?.(told.event.proposal, true);
  });
  const proposal = await loadPlan(cli, roots, name);
  return [conclude(cli, proposal.mode, await roots.applyPlan(proposal, runOptions(cli))), proposal.roots];
}

export async function apply(cli: Invocation): Promise<void> {
  const [saved] = cli.operands;
  const [{ counts, roots }, planned] = await (saved === undefined
    ? planAndApply(cli, planOptions(cli))
    : applySaved(cli, saved));
  cli.view.applied?.(counts, "apply");
  noteDeferred(cli, [...roots.values()].flatMap(({ deferred }) => deferred).length);
  for (const [root, { plan }] of new Map(planned.map(({ name, proposal }) => [name, proposal]))) {
    // The plan also hides an output that merely passes on another root's secret.
    const hidden = new Set(plan.outputs.flatMap(({ name, sensitive }) => (sensitive ? name : [])));
    const outputs = Array.from(
      roots.get(root)!.state.outputs,
      ([name, output]) => [name, hidden.has(name) ? { ...output, sensitive: true } : output] as const,
    );
    within(cli, root, () => cli.view.outputs?.(new Map(outputs)));
  }
}

export async function destroy(cli: Invocation): Promise<void> {
  const [{ counts }] = await planAndApply(cli, destroyOptions(cli));
  cli.view.applied?.(counts, "destroy");
}
