// The life of a managed resource, in terms of its definition's handlers.
import type { ChangeRequest, Identity, ListedObject, ListRequest, ObjectAnswer, RawObject } from "@yuba/providers";
import { identical, nullValue, toPlain, unknownValue, type Path, type Value } from "@yuba/values";
import type { Attributes, Traits } from "./attribute.js";
import type { Context, ListDefinition, ResourceDefinition } from "./definitions.js";
import { identified } from "./identity.js";
import { build, complete, configured, member, nullObject, overlay, pathTo, plainConfig, type Data } from "./objects.js";

type Resource = ResourceDefinition<Attributes, unknown>;

const isLeftToProvider = (config: Value, name: string, { presence }: Traits): boolean =>
  presence === "computed" || (presence === "either" && member(config, name).kind === "null");

/** What the configuration says, with `rest` for the attributes that it leaves to the provider. */
export function expected(
  attributes: Attributes,
  config: Value,
  rest = (_: string, { type }: Traits): Value => unknownValue(type),
): Value {
  return build(attributes, (name, traits) => {
    if (traits.writeOnly) return nullValue(traits.type);
    return isLeftToProvider(config, name, traits) ? rest(name, traits) : configured(config, name, traits);
  });
}

export function plan(
  { attributes, update }: Resource,
  { prior, config, next }: ChangeRequest,
): { value: Value; requiresReplace?: Path[] } {
  if (next.kind === "null") return { value: next };
  if (prior.kind === "null") return { value: expected(attributes, config) };
  const unchanged = expected(attributes, config, (name) => member(prior, name));
  const changed = Object.entries(attributes).filter(
    ([name]) => !identical(member(unchanged, name), member(prior, name)),
  );
  if (changed.length === 0) return { value: prior };
  return {
    value: expected(attributes, config, (name, { stable, type }) =>
      stable ? member(prior, name) : unknownValue(type),
    ),
    requiresReplace: changed.filter(([, { traits }]) => traits.replaces || !update).map(([name]) => pathTo(name)),
  };
}

/** `keep` is told of what exists so far, in case a handler throws. */
export async function apply(
  resource: Resource,
  { prior, config, next }: ChangeRequest,
  context: Context<unknown>,
  keep: (value: Value) => void,
): Promise<ObjectAnswer> {
  const { attributes } = resource;
  if (next.kind === "null") {
    await resource.delete(toPlain(prior) as Data, context);
    return { value: next, diagnostics: [] };
  }
  const wanted = plainConfig(attributes, config);
  if (prior.kind === "null") {
    const created = (computed: Data): void => keep(complete(attributes, next, computed).value);
    return complete(attributes, next, await resource.create(wanted, { ...context, created }));
  }
  const before = toPlain(prior) as Data;
  // With no `update`, only a change of sensitivity leads here.
  return complete(attributes, next, { ...before, ...(await resource.update?.(wanted, before, context)) });
}

export async function refresh(resource: Resource, prior: Value, context: Context<unknown>): Promise<Value> {
  const found = await resource.read(toPlain(prior) as Data, context);
  // Taking a forgotten `return` for "gone" would create every object again.
  if (found === undefined)
    throw new Error("The provider's read gave nothing. It must give an object, or null if it is gone.");
  return found === null ? nullValue(prior.type) : overlay(resource.attributes, prior, found);
}

export function upgraded(resource: Resource, { json, version }: RawObject, decode: (json: string) => Value): Value {
  const { attributes, version: current = 0 } = resource;
  if (json === undefined) throw new Error("The object is stored in the flat format, which this provider never wrote.");
  if (version > current)
    throw new Error(
      `The object was stored by a newer release of the provider (schema version ${version}). Use that one.`,
    );
  if (version === current) return decode(json);
  if (!resource.upgrade) throw new Error(`The provider cannot upgrade an object from schema version ${version}.`);
  return overlay(attributes, nullObject(attributes), resource.upgrade(JSON.parse(json) as Data, version));
}

/** An object of which only some attributes are given, for `read` to complete. */
export const sketch = (resource: Resource, given: Data): { value: Value; identity?: Identity } =>
  identified(resource, { value: overlay(resource.attributes, nullObject(resource.attributes), given) });

export async function list(
  resource: Resource,
  lister: ListDefinition<Attributes, unknown>,
  { config, includeValues, limit }: ListRequest,
  context: Context<unknown>,
): Promise<ListedObject[]> {
  const objects: ListedObject[] = [];
  for await (const found of await lister.list(plainConfig(lister.attributes, config), context)) {
    const { value: partial, identity } = sketch(resource, found as Data);
    const value = includeValues ? await refresh(resource, partial, context) : undefined;
    const displayName = Object.values(toPlain(identity!.value) as Data).join("/");
    if (value?.kind !== "null") objects.push({ identity: identity!, displayName, value });
    if (objects.length >= limit) break;
  }
  return objects;
}
