import { formatAddress, formatDeclaration, type InstanceKey } from "@yuba/addresses";
import type { Repetition } from "@yuba/config";
import type { Instance, Resolution, ResourceDeclaration } from "@yuba/evaluator";
import type { ActionReason } from "@yuba/plans";
import type { StoredInstance } from "@yuba/state";
import { planRemoval } from "./deletes.js";
import type { Pass } from "./pass.js";

type Entry = readonly [name: string, instance: StoredInstance];

function storedByDeclaration({ options }: Pass): ReadonlyMap<string, readonly Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const entry of options.moves.instances) {
    const name = formatDeclaration(entry[1].address);
    (groups.get(name) ?? groups.set(name, []).get(name)!).push(entry);
  }
  return groups;
}

/** Plans every object of the state that no desired instance stands for. */
export async function planOrphans(pass: Pass): Promise<void> {
  const { resources } = pass.planning.inputs.blueprint;
  const { selection, moves } = pass.options;
  const tasks = Array.from(pass.once(storedByDeclaration, pass), async ([declarationName, entries]) => {
    const declaration = resources.get(declarationName);
    if (declaration) return pass.once(settleResource, declaration);
    const removals = entries
      .filter(([, instance]) => selection.takesStray(instance))
      .map(async ([name, instance]) => {
        await planDeposed(pass, name, instance);
        await planOrphan(
          pass,
          name,
          instance,
          moves.origins.has(name) ? "delete_because_no_move_target" : "delete_because_no_resource_config",
        );
      });
    return void (await Promise.all(removals));
  });
  await Promise.all(tasks);
}

/** Waits until all that becomes of a block's objects is known: its instances, its orphans and its deposed objects. */
export async function settleResource(pass: Pass, declaration: ResourceDeclaration): Promise<void> {
  const { selection } = pass.options;
  if (selection.wants(declaration)) await pass.evaluator.evaluateResource(declaration);
  const removals: Promise<void>[] = [];
  for (const [name, instance] of pass.once(storedByDeclaration, pass).get(declaration.address) ?? []) {
    const { address } = instance;
    if (instance.deposed.size > 0 && selection.takesStray(instance) && !pass.once(isDeferred, declaration))
      removals.push(planDeposed(pass, name, instance));
    if (!selection.takes(declaration, address) || pass.changes.has(name)) continue;
    const found = await pass.evaluator.find(address);
    if (found === "no-module") removals.push(planOrphan(pass, name, instance, "delete_because_no_module"));
    if (found === "no-key") removals.push(pass.once(planWithoutKey, instance));
  }
  await Promise.all(removals);
}

function planWithoutKey(pass: Pass, instance: StoredInstance): Promise<void> {
  const { address } = instance;
  const { repetition } = pass.planning.inputs.blueprint.resources.get(formatDeclaration(address))!.resource;
  return planOrphan(pass, formatAddress(address), instance, keyReason(repetition, address.key));
}

/** References see an object whose key is gone from its block, unless this plan is going to delete it. */
export async function resolveLeftover(pass: Pass, instance: Instance): Promise<Resolution> {
  const { purpose, selection, moves } = pass.options;
  if (selection.takes(instance.declaration, instance.address) && !pass.planning.options.adopt) {
    if (purpose !== "refresh") return {};
    await pass.once(planWithoutKey, moves.instances.get(instance.name)!);
  }
  return pass.asStored(instance);
}

/** A deposed object may be all that is left while its successor waits for a later plan. */
function isDeferred({ deferred }: Pass, { resource }: ResourceDeclaration): boolean {
  return deferred.some(
    ({ mode, type, name }) => mode === resource.mode && type === resource.type && name === resource.name,
  );
}

async function planOrphan(pass: Pass, name: string, instance: StoredInstance, reason: ActionReason): Promise<void> {
  if (instance.address.mode !== "managed") pass.store(instance.address, name, instance.provider, undefined);
  else if (instance.current) await planRemoval(pass, name, instance, { reason });
}

export async function planDeposed(pass: Pass, name: string, instance: StoredInstance): Promise<void> {
  await Promise.all(Array.from(instance.deposed.keys(), (deposed) => planRemoval(pass, name, instance, { deposed })));
}

function keyReason(repetition: Repetition | undefined, key: InstanceKey): ActionReason {
  const fitting = key === undefined ? "enabled" : typeof key === "number" ? "count" : "for_each";
  if (repetition?.kind !== fitting) return "delete_because_wrong_repetition";
  return (
    {
      enabled: "delete_because_enabled_false",
      count: "delete_because_count_index",
      for_each: "delete_because_each_key",
    } as const
  )[fitting];
}
