import { DiagnosticError, errorOf, warningOf } from "@yuba/diagnostics";
import type { Foresight, Proposal } from "@yuba/engine";
import type { Fleet, Holds } from "./fleet.js";
import { foresightOf } from "./foresight.js";
import { findGaps, type Lookalike } from "./gaps.js";
import type { LinkGraph } from "./links.js";
import type { RootPlan, RootsPlanOptions, RootsProposal } from "./model.js";
import { propose } from "./proposal.js";
import { listOf } from "./report.js";

/** The roots of one request, with every state locked. */
export interface LockedRoots {
  readonly fleet: Fleet;
  readonly graph: LinkGraph;
  readonly holds: Holds;
  readonly leftOut: readonly string[];
}

/** Plans each of `wanted` against the planned outputs of those that it reads. Any other root is read as it is stored. */
export async function planRoots(
  { fleet, graph, holds, leftOut }: LockedRoots,
  wanted: ReadonlySet<string>,
  options: RootsPlanOptions,
): Promise<RootsProposal> {
  const { report } = fleet;
  const plans = new Map<string, Proposal>();
  const foresights = new Map<string, Foresight | undefined>();
  const failed = new Set<string>();
  /** Those that met a link which only planning could show, before the root at its other end was planned. */
  const tooEarly = new Set<string>();
  const lookalikes: Lookalike[] = [];
  const byLineage = new Map(Array.from(holds, ([root, { lineage }]) => [lineage, root]));
  const reads = (root: string): string[] => graph.reads(root).filter((other) => wanted.has(other));

  fleet.foresee = (root, { address, store, lineage }) => {
    graph.add(root, address, store);
    const owner = graph.ownerOf(store);
    if (owner === undefined && lineage && byLineage.has(lineage))
      lookalikes.push([root, address, byLineage.get(lineage)!]);
    if (owner === undefined || owner === root || !wanted.has(owner)) return undefined;
    if (foresights.has(owner)) return foresights.get(owner);
    tooEarly.add(root);
    throw new DiagnosticError(errorOf("root-skipped", "Root not planned yet", `"${owner}" must be planned first.`));
  };

  const planOne = async (root: string): Promise<boolean> => {
    if (reads(root).some((other) => failed.has(other))) return false;
    const allowDeferral = options.allowDeferral || reads(root).some((other) => foresights.get(other)?.pending);
    const { ok, value, diagnostics } = await holds.get(root)!.plan({ ...options, allowDeferral });
    if (tooEarly.has(root)) return false;
    report.add(diagnostics, root);
    if (value) plans.set(root, value);
    if (ok) foresights.set(root, await foresightOf(value));
    else failed.add(root);
    return ok;
  };
  const unplanned = (): string[] =>
    graph.order().filter((root) => wanted.has(root) && !foresights.has(root) && !failed.has(root));
  do {
    tooEarly.clear();
    const due = new Set(unplanned());
    await fleet.inTurns("plan", [...due], (root) => reads(root).filter((other) => due.has(other)), planOne);
  } while (tooEarly.size > 0 && !options.signal?.aborted);

  const skipped = unplanned();
  if (skipped.length > 0 && !options.signal?.aborted) {
    const detail = `These read a root that could not be planned:${listOf(skipped.sort())}Mend its errors and plan again.`;
    report.add([warningOf("root-skipped", "Some roots were not planned", detail)]);
  }
  const gaps = await findGaps(fleet, graph, plans, leftOut, lookalikes);
  report.add(gaps);
  const roots = graph.order().flatMap((name): RootPlan | [] => {
    const proposal = plans.get(name);
    return proposal
      ? { name, reads: reads(name).filter((other) => plans.has(other)), links: graph.linksOf(name), proposal }
      : [];
  });
  if (!report.failed) fleet.checkLimits();
  const errored = report.failed;
  return propose(fleet, {
    mode: options.mode ?? "normal",
    roots,
    gaps,
    errored,
    diagnostics: errored ? [] : [...report.diagnostics],
  });
}
