import { formatAddress } from "@yuba/addresses";
import { topologicalOrder } from "@yuba/dag";
import type { GraphNode as Declaration, Proposal } from "@yuba/engine";
import { condense, type Condensed, type Described } from "./condense.js";
import type { Row } from "./rows.js";

/** A declaration, or the address of a block that has left the configuration. */
type Block = Declaration | string;

const UNCHANGED: Partial<Record<Declaration["kind"], string>> = {
  resource: "no change",
  action: "not invoked",
  output: "no change",
  variable: "variable",
};

function isShown(block: Block): boolean {
  if (typeof block === "string" || block.kind === "resource" || block.kind === "action") return true;
  return (block.kind === "variable" || block.kind === "output") && !block.address.startsWith("module.");
}

const addressOf = (block: Block): string => (typeof block === "string" ? block : block.address);

/** What uses what, among resource blocks and the root's variables and outputs, by address. */
export async function dependencyGraph(proposal: Proposal, rows: readonly Row[]): Promise<Condensed<string>> {
  const { nodes: declarations } = await proposal.graph();
  const declared = new Map(declarations.filter(isShown).map((one) => [one.address, one]));
  const entries = new Map<string, number[]>();
  const recorded = new Map<string, Set<string>>();
  rows.forEach(({ block, change }, entry) => {
    if (!entries.get(block)?.push(entry)) entries.set(block, [entry]);
    if (declared.has(block)) return;
    const stored = change && proposal.plan.priorState.instances.get(formatAddress(change.address));
    const needs = recorded.get(block) ?? new Set();
    for (const needed of stored?.current?.dependencies ?? []) needs.add(needed);
    recorded.set(block, needs);
  });

  const needsOf = (block: Block): readonly Block[] =>
    typeof block === "string"
      ? [...recorded.get(block)!].flatMap((needed) => declared.get(needed) ?? (recorded.has(needed) ? needed : []))
      : block.needs;
  const describe = (block: Block): Described => {
    const [label, shown] = [addressOf(block), isShown(block)];
    const own = (shown && entries.get(label)) || [];
    const [entry] = own;
    if (entry === undefined)
      return { label, shown, note: (shown && UNCHANGED[(block as Declaration).kind]) || "gathers others" };
    return { label, shown, kind: rows[entry]!.kinds[0], note: tally(own.map((at) => rows[at]!)) };
  };
  const { order } = topologicalOrder<Block>([...declarations, ...recorded.keys()], needsOf);
  const { nodes, indexes } = condense(order, needsOf, describe);
  const shown = [...indexes].filter(([block]) => isShown(block));
  return { nodes, indexes: new Map(shown.map(([block, index]) => [addressOf(block), index])) };
}

/** `2 destroy, 1 create`. */
function tally(rows: readonly Row[]): string {
  const counts = new Map<string, number>();
  for (const { kinds } of rows) counts.set(kinds[0], (counts.get(kinds[0]) ?? 0) + 1);
  return Array.from(counts, ([kind, count]) => `${count} ${kind === "delete" ? "destroy" : kind}`).join(", ");
}
