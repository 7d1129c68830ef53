// Which objects of the state no desired instance stands for, and why.
import type { ResourceDeclaration } from "@yuba/evaluator";
import type { StoredInstance } from "@yuba/state";
import { lostKeyReason } from "../decide/action.js";
import type { Unwanted } from "../decide/removal.js";
import type { Scope } from "../scope.js";

export function deposedOf(name: string, instance: StoredInstance): Unwanted[] {
  return Array.from(instance.deposed.keys(), (deposed) => ({ name, instance, deposed }));
}

export function currentOf(name: string, instance: StoredInstance, reason?: Unwanted["reason"]): Unwanted[] {
  return instance.current ? [{ name, instance, reason }] : [];
}

/** The objects of a block that the configuration no longer has. */
export function orphansWithoutBlock({ history, selection, moves }: Scope, block: string): Unwanted[] {
  return history.blocks.get(block)!.flatMap(([name, instance]) => {
    if (!selection.takesStray(instance)) return [];
    const reason = moves.origins.has(name) ? "delete_because_no_move_target" : "delete_because_no_resource_config";
    return [...deposedOf(name, instance), ...currentOf(name, instance, reason)];
  });
}

/**
 * The objects of a block that has lost their keys or their module instances, and its deposed ones. While some of the
 * block is `deferred` those stay: one may be all that is left until its successor is made.
 */
export async function orphansOf(
  { history, selection, evaluator }: Scope,
  declaration: ResourceDeclaration,
  { deferred, decided }: { readonly deferred: boolean; readonly decided: ReadonlySet<string> },
): Promise<Unwanted[]> {
  const orphans: Unwanted[] = [];
  for (const [name, instance] of history.blocks.get(declaration.address) ?? []) {
    const { address } = instance;
    if (instance.deposed.size > 0 && !deferred && selection.takesStray(instance))
      orphans.push(...deposedOf(name, instance));
    if (decided.has(name) || !selection.takes(declaration, address)) continue;
    const found = await evaluator.find(address);
    if (found === "no-module") orphans.push(...currentOf(name, instance, "delete_because_no_module"));
    if (found === "no-key")
      orphans.push(...currentOf(name, instance, lostKeyReason(declaration.resource.repetition?.kind, address.key)));
  }
  return orphans;
}
