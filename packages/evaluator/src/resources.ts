import { formatKey, type InstanceKey, type ProviderAddress } from "@yuba/addresses";
import { blockType } from "@yuba/providers";
import { dynamicType, nullValue, tupleValue, unknownValue, type Value } from "@yuba/values";
import type { ResourceDeclaration } from "./blueprint/declarations.js";
import type { Cell, Evaluated } from "./cell.js";
import { join, type Dependency } from "./dependency.js";
import { DesiredInstance } from "./desired.js";
import { expand, MAX_INSTANCES } from "./expansion.js";
import { Frame } from "./frame.js";
import { gather } from "./gather.js";
import type { Desired, Instance } from "./instance.js";
import type { Expansion, Group, ModuleInstance } from "./module-instance.js";
import { collect } from "./namespaces.js";
import { providerAddress, providerConfig } from "./provider-config.js";

export function resourceGroup(module: ModuleInstance, declaration: ResourceDeclaration): Group<Cell<Evaluated>> {
  const known = module.resources.get(declaration);
  if (known) return known;
  const { checks, host } = module.run.options;
  const expansion = module.run.cell(async () => {
    const frame = new Frame(module);
    const address = module.addressOf(declaration);
    await module.run.writers?.waitFor(declaration);
    const gathered = await gather(declaration.repetitionUses, frame);
    const expanded = gathered && (await expand(declaration.resource.repetition, frame, gathered, address));
    if (!expanded) return undefined;
    if (expanded.repeats?.size === 0) host.empty?.(declaration, module.address);
    if (!expanded.repeats)
      host.unexpanded?.(declaration, declaration.resource.repetition?.kind === "enabled" ? address : `${address}[*]`);
    else if (checks?.has(declaration))
      checks.declare(
        declaration,
        Array.from(expanded.repeats.keys(), (key) => address + formatKey(key)),
      );
    return expanded;
  });
  const group = { expansion, members: new Map() };
  module.resources.set(declaration, group);
  return group;
}

/** One of the instances of a resource whose expansion is done. */
export function instanceOf(module: ModuleInstance, declaration: ResourceDeclaration, key: InstanceKey): Instance {
  const { mode, type, name } = declaration.resource;
  const instance: Instance = {
    address: { module: module.address, mode, type, name, key },
    name: module.addressOf(declaration) + formatKey(key),
    declaration,
    desire: () => desire(instance, module, resourceGroup(module, declaration).expansion.result!),
  };
  return instance;
}

async function desire(instance: Instance, module: ModuleInstance, expansion: Expansion): Promise<Desired | undefined> {
  const { declaration, address } = instance;
  const frame = new Frame(module, {
    repeat: expansion.repeats!.get(address.key),
    owner: { declaration, key: address.key },
  });
  const gathered = await gather(declaration.uses, frame);
  if (!gathered || !declaration.schema) return undefined;
  const desired = (provider: ProviderAddress, after: Dependency): Desired => {
    // A check's data source is read after every change, whatever it refers to.
    if (declaration.resource.check === undefined) frame.after = after;
    return new DesiredInstance(instance, frame, provider, after);
  };
  if (module.run.validating) return desired(declaration.provider!.declaration.provider, gathered);
  const provider = await providerAddress(declaration.provider!, frame, instance.name);
  const config = provider && (await providerConfig(module, provider));
  return config && desired(provider, join([expansion.after, gathered, config.after]));
}

export function instanceCell(
  module: ModuleInstance,
  declaration: ResourceDeclaration,
  key: InstanceKey,
): Cell<Evaluated> {
  const { members } = resourceGroup(module, declaration);
  let cell = members.get(key);
  if (cell) return cell;
  cell = module.run.cell(async () => {
    const instance = instanceOf(module, declaration, key);
    const resolution = await module.run.options.host.resolve(instance);
    if (!resolution) return undefined;
    const { value, deferred } = resolution;
    return {
      value,
      after: { kind: "instance", address: instance.name, deferred, finished: module.run.files.finish() },
    };
  });
  members.set(key, cell);
  return cell;
}

/** All of a resource's instances as one value, with the one barrier that everything which needs them all shares. */
export function resourceCollection(module: ModuleInstance, declaration: ResourceDeclaration): Cell<Evaluated> {
  const group = resourceGroup(module, declaration);
  return (group.collection ??= module.run.cell(async () => {
    const expansion = await group.expansion.ready;
    if (!expansion?.repeats) return expansion && { value: unknownValue(), after: expansion.after };
    const keys = [...expansion.repeats.keys()];
    const instances = await module.run.allOf(keys, (key) => instanceCell(module, declaration, key));
    if (!instances) return undefined;
    // With no instance to pass it on, what the block depends on would be lost to those that depend on the block.
    const standIn =
      keys.length === 0 && !module.run.validating ? await upstreamOfEmpty(module, declaration) : expansion;
    if (!standIn) return undefined;
    const values = new Map(keys.map((key, at) => [key, instances[at]!.value]));
    if (module.run.options.existing) await addLeftovers(module, declaration, values);
    const value = collectInstances(declaration, values);
    return { value, after: join([expansion.after, standIn.after, ...instances.map(({ after }) => after)]) };
  }));
}

async function addLeftovers(
  module: ModuleInstance,
  declaration: ResourceDeclaration,
  values: Map<InstanceKey, Value | undefined>,
): Promise<void> {
  const { existingKeys, options } = module.run;
  const keys = existingKeys.get(module.addressOf(declaration))?.filter((key) => !values.has(key)) ?? [];
  const lookups = keys.map(async (key) => {
    const instance = { ...instanceOf(module, declaration, key), leftover: true, desire: async () => undefined };
    values.set(key, (await options.host.resolve(instance))?.value);
  });
  await Promise.all(lookups);
}

async function upstreamOfEmpty(
  module: ModuleInstance,
  { uses }: ResourceDeclaration,
): Promise<Pick<Evaluated, "after"> | undefined> {
  const after = await gather(
    { bindings: uses.bindings, functions: new Map(), problems: [], lateProblems: [] },
    new Frame(module),
  );
  return after && { after };
}

/** An instance with no object, as after `-target`, is left out, or is unknown where leaving it out would shift the rest. */
function collectInstances(
  { resource, schema }: ResourceDeclaration,
  values: ReadonlyMap<InstanceKey, Value | undefined>,
): Value {
  const kind = resource.repetition?.kind;
  const type = schema ? blockType(schema.block) : dynamicType;
  if (!kind) return values.get(undefined) ?? unknownValue();
  if (kind === "enabled") return values.get(undefined) ?? nullValue(type);
  const fitting = kind === "count" ? "number" : "string";
  const present = [...values].filter(
    (entry): entry is [InstanceKey, Value] => !!entry[1] && typeof entry[0] === fitting,
  );
  if (kind === "for_each") return collect(kind, present);
  const length = present.reduce((most, [index]) => Math.max(most, (index as number) + 1), 0);
  return tupleValue(
    Array.from({ length: Math.min(length, MAX_INSTANCES) }, (_, index) => values.get(index) ?? unknownValue(type)),
  );
}
