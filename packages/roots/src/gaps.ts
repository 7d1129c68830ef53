// The reasons for which a plan may not show all that follows from it.
import { formatAddress } from "@yuba/addresses";
import { warningOf, type Diagnostic } from "@yuba/diagnostics";
import type { Proposal } from "@yuba/engine";
import type { Fleet } from "./fleet.js";
import { changedOutputs, defersOutputs } from "./foresight.js";
import type { LinkGraph } from "./links.js";
import { listOf } from "./report.js";

/** A root's read of a store that no root owns, though the state in it has the lineage of a root's. */
export type Lookalike = readonly [reader: string, address: string, owner: string];

// A key may be a secret, and these messages are saved unencrypted.
const blockOf = (address: string): string => address.replace(/\[("(?:[^"\\]|\\.)*"|[^\]]*)\]/g, "");

function gap(summary: string, lead: string, lines: readonly string[], remedy: string): Diagnostic[] {
  if (lines.length === 0) return [];
  return [warningOf("incomplete-plan", summary, `${lead}${listOf([...new Set(lines)].sort())}${remedy}`)];
}

export function unknownLinks(reads: readonly (readonly [root: string, address: string])[]): Diagnostic[] {
  return gap(
    "Some links between roots are unknown",
    "It could not be worked out which state these read, so the roots may be in the wrong order:",
    reads.map(([root, address]) => `${root}: ${blockOf(address)}`),
    "Make their arguments depend only on values that are known before applying.",
  );
}

/** The data sources of a plan whose store was never learnt. A deferred one is learnt by the plan that reads it. */
function unplaced({ plan, hasChanges }: Proposal, stores: ReadonlyMap<string, string | undefined>): string[] {
  if (plan.mode === "destroy") {
    const placed = new Set([...stores].flatMap(([address, store]) => (store ? blockOf(address) : [])));
    return [...stores.keys()].filter((address) => hasChanges && !placed.has(blockOf(address)));
  }
  return plan.changes
    .filter(({ address, action }) => action === "read" && address.type === "terraform_remote_state")
    .map(({ address }) => formatAddress(address))
    .filter((address) => stores.get(address) === undefined);
}

export async function findGaps(
  fleet: Fleet,
  graph: LinkGraph,
  plans: ReadonlyMap<string, Proposal>,
  leftOut: readonly string[],
  lookalikes: readonly Lookalike[],
): Promise<Diagnostic[]> {
  const effects = new Map<string, string>();
  const unknown: [string, string][] = [];
  for (const [root, proposal] of plans) {
    const changed = changedOutputs(proposal.plan);
    if (proposal.plan.mode === "destroy" && proposal.hasChanges) effects.set(root, "which is being destroyed");
    else if (changed.length > 0 || (await defersOutputs(proposal))) effects.set(root, "whose outputs change");
    for (const address of unplaced(proposal, graph.storesReadBy(root))) unknown.push([root, address]);
  }
  const readers: string[] = [];
  for (const root of effects.size > 0 ? leftOut : []) {
    const { value: links } = await fleet.bystander(root).links();
    if (!links) readers.push(`${root} may be a reader: it is not initialized, or its configuration has errors`);
    for (const { address, store } of links?.reads ?? []) {
      const owner = graph.ownerOf(store);
      if (store === undefined) readers.push(`${root} may be a reader, through ${blockOf(address)}`);
      else if (owner !== undefined && effects.has(owner)) readers.push(`${root} reads ${owner}, ${effects.get(owner)}`);
    }
  }
  return [
    ...unknownLinks(unknown),
    ...gap(
      "A link between roots may have been missed",
      "These read a state with the lineage of a root's, from what seems to be another place, and so got its outputs as they are now:",
      lookalikes
        .filter(([, , owner]) => effects.has(owner))
        .map(([reader, address, owner]) => `${reader}: ${blockOf(address)}, like ${owner}`),
      "If it is the same state, name its server as that root's backend does.",
    ),
    ...gap(
      "Readers are left out of this plan",
      "The plan does not show what becomes of these roots:",
      readers,
      "Add them with -root, or plan them afterwards.",
    ),
  ];
}
