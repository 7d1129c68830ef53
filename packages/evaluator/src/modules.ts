import { inModule, type InstanceKey, type ModuleAddress } from "@yuba/addresses";
import { objectValue, unknownValue, type Value } from "@yuba/values";
import { membersOf, type ModuleBlueprint } from "./blueprint/declarations.js";
import { isScoped } from "./blueprint/link.js";
import type { Cell, Evaluated } from "./cell.js";
import { join } from "./dependency.js";
import { expand } from "./expansion.js";
import { Frame } from "./frame.js";
import { gather } from "./gather.js";
import { ModuleInstance, type Group } from "./module-instance.js";
import { valueCell } from "./named-values.js";
import { collect } from "./namespaces.js";
import { resourceCollection } from "./resources.js";

/** The instances of one module call. They are all in `members` once the expansion is done. */
export function callGroup(caller: ModuleInstance, called: ModuleBlueprint): Group<ModuleInstance> {
  const known = caller.calls.get(called);
  if (known) return known;
  const { call, uses } = called.expansion!;
  const members = new Map<InstanceKey, ModuleInstance>();
  const expansion = caller.run.cell(async () => {
    const frame = new Frame(caller);
    await caller.run.writers?.waitFor(called.expansion!);
    const gathered = await gather(uses, frame);
    const expanded =
      gathered && (await expand(call.repetition, frame, gathered, inModule(caller.name, `module.${call.name}`)));
    for (const [key, repeat] of expanded?.repeats ?? []) {
      members.set(key, new ModuleInstance(caller.run, called, { parent: caller, key, repeat, after: expanded!.after }));
    }
    return expanded;
  });
  const group = { expansion, members };
  caller.calls.set(called, group);
  return group;
}

/** A module instance's outputs as one object, final only when everything in the instance is. */
export function wholeModule(module: ModuleInstance): Cell<Evaluated> {
  const { blueprint, run } = module;
  let cell = module.values.get(blueprint.whole!);
  if (cell) return cell;
  cell = run.cell(async () => {
    const own = membersOf(blueprint)
      .filter((member) => !isScoped(member))
      .map((member) => (member.kind === "resource" ? resourceCollection(module, member) : valueCell(module, member)));
    const called = Array.from(blueprint.children.values(), (child) => moduleCollection(module, child));
    const parts = await run.allOf([...own, ...called], (part) => part);
    if (!parts) return undefined;
    const outputs = Array.from(
      blueprint.outputs,
      ([name, output]) => [name, module.values.get(output)!.result!.value!] as const,
    );
    return { value: objectValue(outputs), after: join([module.after, ...parts.map(({ after }) => after)]) };
  });
  module.values.set(blueprint.whole!, cell);
  return cell;
}

export function moduleCollection(caller: ModuleInstance, called: ModuleBlueprint): Cell<Evaluated> {
  const group = callGroup(caller, called);
  return (group.collection ??= caller.run.cell(async () => {
    const expansion = await group.expansion.ready;
    if (!expansion?.repeats) return expansion && { value: unknownValue(), after: expansion.after };
    const instances = await caller.run.allOf([...group.members.values()], wholeModule);
    if (!instances) return undefined;
    const kind = called.expansion!.call.repetition?.kind;
    // OpenTofu learns of a repeated module's instances from their outputs, so with no outputs it shows none.
    const keys = kind && called.outputs.size === 0 ? [] : [...group.members.keys()];
    const value = collect(
      kind,
      keys.map((key, at): [InstanceKey, Value] => [key, instances[at]!.value!]),
    );
    return { value, after: join([expansion.after, ...instances.map(({ after }) => after)]) };
  }));
}

/** Why there is no answer: the configuration has no such instance, its keys are not known yet, or they could not be computed. */
export type Missing = "no-module" | "unknown" | "failed";

/** The module instance at an address, expanding the calls on the way. Any instance of the same evaluator will do to start from. */
export async function findModule(start: ModuleInstance, address: ModuleAddress): Promise<ModuleInstance | Missing> {
  let module = start;
  while (module.parent) module = module.parent;
  for (const { name, key } of address) {
    const called = module.blueprint.children.get(name);
    if (!called) return "no-module";
    const { expansion, members } = callGroup(module, called);
    const expanded = expansion.done ? expansion.result : await expansion.ready;
    if (!expanded?.repeats) return expanded ? "unknown" : "failed";
    const next = members.get(key);
    if (!next) return "no-module";
    module = next;
  }
  return module;
}
