import type { Foresight, Proposal } from "@yuba/engine";
import type { Plan } from "@yuba/plans";
import type { StoredOutput } from "@yuba/state";

export const changedOutputs = ({ outputs }: Plan): string[] =>
  outputs.flatMap(({ name, action }) => (action === "no-op" ? [] : name));

/** A plan has no change for an output that waits for something deferred. */
export async function defersOutputs({ plan, configuration }: Proposal): Promise<boolean> {
  if (plan.deferred.length === 0) return false;
  const planned = new Set(plan.outputs.map(({ name }) => name));
  return [...(await configuration()).module.outputs.keys()].some((name) => !planned.has(name));
}

/** What a root's readers plan against. */
export async function foresightOf(proposal: Proposal): Promise<Foresight | undefined> {
  const { plan } = proposal;
  const declared = (await proposal.configuration()).module.outputs;
  const outputs = new Map<string, StoredOutput>();
  for (const { name, before, after, sensitive } of plan.outputs) {
    // Readers are destroyed first, and a refresh records only what is known.
    const stays = plan.mode === "destroy" || (plan.mode === "refresh-only" && !after.whollyKnown);
    const value = stays ? before : after;
    if (value.kind !== "null") outputs.set(name, { value, sensitive, deprecated: declared.get(name)?.deprecated });
  }
  if (plan.mode !== "normal") return outputs.size > 0 ? { outputs } : undefined;
  if (await defersOutputs(proposal)) return { outputs, pending: "later-plan" };
  return { outputs, pending: changedOutputs(plan).length > 0 ? "apply" : undefined };
}
