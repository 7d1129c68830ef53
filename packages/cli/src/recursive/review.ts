// The commands that only look at a plan of many roots.
import { formatAddress } from "@yuba/addresses";
import type { RootsProposal } from "@yuba/roots";
import { dot, quote } from "../commands/graph.js";
import { refusePlanningFlags, planOptions } from "../commands/plan.js";
import { printCauses } from "../commands/why.js";
import { printEither } from "../files.js";
import type { Invocation } from "../invocation.js";
import { rootsPlanText } from "../views/human.js";
import { forRoots, loadPlan, rootsFor } from "./roots.js";

async function savedOrNew(cli: Invocation, file: string | undefined): Promise<RootsProposal> {
  if (file) refusePlanningFlags(cli);
  const roots = rootsFor(cli);
  return file ? loadPlan(cli, roots, file) : cli.need(await roots.plan(forRoots(planOptions(cli))));
}

export async function show(cli: Invocation): Promise<void> {
  const proposal = await savedOrNew(cli, cli.flags.text("plan") ?? cli.operands[0]);
  await printEither(cli, proposal.json, () => cli.terminal.print(rootsPlanText(proposal, cli.terminal, cli.flags)));
}

export async function why(cli: Invocation): Promise<void> {
  const [address, file] = cli.operands as [string, string?];
  const proposal = await savedOrNew(cli, file);
  const inDoubt = proposal.roots.flatMap(
    ({ name, proposal: { plan } }) => plan.inDoubt?.map((one) => `${name}:${formatAddress(one)}`) ?? [],
  );
  await printCauses(cli, await proposal.why(address), inDoubt.length > 0 ? inDoubt : undefined);
}

export async function view(cli: Invocation): Promise<void> {
  const [{ present }, { renderRootsPage }] = await Promise.all([import("../commands/view.js"), import("@yuba/viewer")]);
  await present(cli, async (title) => renderRootsPage(await savedOrNew(cli, cli.operands[0]), { title }));
}

/** An arrow leads to the root that must come first. */
export async function graph(cli: Invocation): Promise<void> {
  const file = cli.flags.text("plan");
  const saved = file === undefined ? undefined : await savedOrNew(cli, file);
  const roots = saved
    ? saved.roots.map(({ name, reads }) => [name, reads] as const)
    : [...cli.need(await rootsFor(cli).graph())];
  const destroying = saved ? saved.mode === "destroy" : cli.flags.text("type") === "plan-destroy";
  const edges = roots.flatMap(([root, reads]) =>
    reads.map((read) => (destroying ? [read, root] : [root, read]).map(quote).join(" -> ")),
  );
  cli.terminal.print(
    dot(
      roots.map(([root]) => `${quote(root)} [shape = "folder"]`),
      edges,
    ),
  );
}
