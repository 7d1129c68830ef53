import { reachable, reversed, unlessAborted } from "@yuba/dag";
import { DiagnosticError, errorOf, warningOf, type DiagnosticCode } from "@yuba/diagnostics";
import type { Applied, Approver, RunOptions } from "@yuba/engine";
import { invalidCall } from "./arguments.js";
import type { Fleet, Holds } from "./fleet.js";
import { changedOutputs } from "./foresight.js";
import type { RootsApplied, RootsApplyOptions, RootsProposal } from "./model.js";
import { planRoots, type LockedRoots } from "./plan.js";
import { listOf } from "./report.js";
import { total } from "./total.js";

type Counts = Applied["counts"];

/** What a plan said that its apply judges again. */
const SUPERSEDED: ReadonlySet<DiagnosticCode> = new Set(["assertion", "assertion-unknown", "in-doubt"]);

const addCounts = (all: readonly Counts[]): Counts =>
  total({ added: 0, changed: 0, destroyed: 0, imported: 0, forgotten: 0 }, all);

const summed = (roots: ReadonlyMap<string, Applied>): RootsApplied => ({
  roots,
  counts: addCounts(Array.from(roots.values(), ({ counts }) => counts)),
});

/** Answers whether every root's plan can be applied. */
async function checkAll(
  { report }: Fleet,
  holds: Holds,
  { roots }: RootsProposal,
  approver: Approver,
): Promise<boolean> {
  for (const { name, proposal } of roots)
    report.add((await holds.get(name)!.check(proposal, approver)).diagnostics, name);
  return !report.failed;
}

/** Applies each root after those that it reads, or destroys it before them, and adds the results to `applied`. */
async function applyAll(
  fleet: Fleet,
  holds: Holds,
  { roots, mode }: RootsProposal,
  approver: Approver,
  options: RunOptions,
  applied: Map<string, Applied>,
): Promise<void> {
  const { report } = fleet;
  const parts = new Map(roots.map((part) => [part.name, part]));
  const owners = new Map(Array.from(holds, ([root, { store }]) => [store, root]));
  const finished = new Set<string>();
  // A reader takes the final outputs from the store, where only a link that the plan lacked can find old ones.
  fleet.foresee = (root, { store }) => {
    const owner = parts.get(owners.get(store) ?? root);
    if (!owner || owner.name === root || finished.has(owner.name) || mode === "destroy") return undefined;
    if (changedOutputs(owner.proposal.plan).length === 0) return undefined;
    const detail = `This turns out to read root "${owner.name}", whose outputs are about to change. Plan again, now that the link is known.`;
    throw new DiagnosticError(errorOf("incomplete-plan", "Root is read too early", detail));
  };
  const applyOne = async (root: string): Promise<boolean> => {
    const { ok, value, diagnostics } = await holds.get(root)!.apply(parts.get(root)!.proposal, approver, options);
    report.add(diagnostics, root);
    const earlier = applied.get(root);
    if (value) applied.set(root, earlier ? { ...value, counts: addCounts([earlier.counts, value.counts]) } : value);
    if (ok) finished.add(root);
    return ok;
  };
  const names = [...parts.keys()];
  const reads = (root: string): readonly string[] => parts.get(root)!.reads;
  const skipped = await fleet.inTurns("apply", names, mode === "destroy" ? reversed(names, reads) : reads, applyOne);
  if (skipped.length === 0) return;
  const why = mode === "destroy" ? "a root that reads them" : "a root that they read";
  const detail = `These were left as they are, because ${why} failed:${listOf(skipped)}Mend its errors and run the command again.`;
  report.add([warningOf("root-skipped", "Some roots were not applied", detail)]);
}

/** Applies a plan that was made earlier, if no root's state or providers have changed since. */
export async function applySaved(
  fleet: Fleet,
  holds: Holds,
  proposal: RootsProposal,
  options: RunOptions,
): Promise<RootsApplied | undefined> {
  if (!(await checkAll(fleet, holds, proposal, "program"))) return undefined;
  const applied = new Map<string, Applied>();
  await applyAll(fleet, holds, proposal, "program", options, applied);
  return summed(applied);
}

async function isApproved(approve: RootsApplyOptions["approve"], proposal: RootsProposal): Promise<boolean> {
  if (!approve || !proposal.applyable) return true;
  const answer: unknown = await (async () => approve(proposal))().catch((thrown: unknown) => {
    throw thrown instanceof DiagnosticError ? thrown : invalidCall(`The approve function failed: ${String(thrown)}`);
  });
  if (typeof answer === "boolean") return answer;
  throw invalidCall(`The approve function must give true or false, and what it gave is of type ${typeof answer}.`);
}

/** Plans and applies under the same locks, in rounds if it is to converge. */
export async function planAndApply(locked: LockedRoots, options: RootsApplyOptions): Promise<RootsApplied | undefined> {
  const { fleet, graph, holds } = locked;
  const { report } = fleet;
  const { approve, attended, converge, mode, refresh, order, allowDeferral, ...run } = options;
  const applied = new Map<string, Applied>();
  const seen = new Set<string>();
  const rounds = async (): Promise<void> => {
    for (let round = 1, wanted = new Set(graph.roots); wanted.size > 0; round++) {
      const proposal = await planRoots(locked, wanted, {
        ...run,
        mode,
        refresh,
        order,
        allowDeferral: converge || allowDeferral,
      });
      // The proposal is there for a listener, and is left behind by whatever copies the event.
      fleet.emit(
        Object.defineProperty({ type: "planned", proposal, round } as const, "proposal", { enumerable: false }),
      );
      const waiting = proposal.roots.flatMap(({ name, proposal: { plan } }) =>
        plan.deferred.map(({ address }) => `${name}: ${address}`),
      );
      if (converge && !report.failed && waiting.length > 0 && (!proposal.hasChanges || seen.has(waiting.join()))) {
        const detail = `Round ${round} would bring these no nearer, because what they wait for is unknown in every plan:${listOf(waiting)}Make their keys and their providers' settings depend only on values that stay the same once applied.`;
        report.add([errorOf("no-progress", "Cannot converge", detail)]);
      }
      const approver = !approve ? "nobody" : attended && proposal.applyable ? "person" : "program";
      if (report.failed || !(await checkAll(fleet, holds, proposal, approver))) return;
      const answer = await unlessAborted(run.signal, () => isApproved(approve, proposal));
      if (!answer) {
        const code = answer === false ? "not-approved" : "interrupted";
        return report.add([errorOf(code, "Apply cancelled", "The plan was not approved, so it was not applied.")]);
      }
      report.diagnostics = report.diagnostics.filter(({ code, root }) => !(SUPERSEDED.has(code) && wanted.has(root!)));
      await applyAll(fleet, holds, proposal, approver, run, applied);
      if (report.failed || !converge) return;
      seen.add(waiting.join());
      const unfinished = proposal.roots.flatMap(({ name, proposal: { plan } }) =>
        plan.deferred.length > 0 ? name : [],
      );
      wanted = reachable(unfinished, reversed(graph.roots, graph.reads));
    }
  };
  await report.attempt(rounds);
  return applied.size > 0 ? summed(applied) : undefined;
}
