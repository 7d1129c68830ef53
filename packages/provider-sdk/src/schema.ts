import {
  defineProviderSchema,
  type AttributeDefinition,
  type BlockDefinition,
  type ProviderSchema,
  type SchemaKind,
} from "@yuba/providers";
import type { Attributes, Traits } from "./attribute.js";
import type { Definitions } from "./definitions.js";
import { checkIdentity } from "./identity.js";

const mapEntries = <T, U>(entries: Iterable<[string, T]>, change: (item: T, name: string) => U): Record<string, U> =>
  Object.fromEntries(Array.from(entries, ([name, item]) => [name, change(item, name)]));

/** Where the attributes are: only the top level of a resource, data source or ephemeral resource can have everything. */
type Place = "managed" | "read" | "settings" | "action" | "nested";

function unsupported({ presence, writeOnly, replaces, check }: Traits, place: Place): string | undefined {
  const computed = presence === "computed" || presence === "either";
  if (writeOnly && (computed || presence === "default"))
    return "cannot be write-only if it is computed or has a default";
  if (place === "managed") return undefined;
  if (writeOnly && place !== "action") return "can be write-only only at the top level of a resource or an action";
  if (replaces) return "can force replacement only at the top level of a resource";
  if (place !== "read" && computed) return "cannot be computed there";
  return place === "nested" && (presence === "default" || check)
    ? "cannot have a default or a validation inside an object"
    : undefined;
}

function refuse(problem: string | undefined, owner: string, name: string): void {
  if (problem) throw new TypeError(`The attribute ${owner}.${name} ${problem}.`);
}

function unfitForBlock({ type, fields, presence, sensitive, writeOnly }: Traits): string | undefined {
  if (!fields || type.kind === "map") return "can be a block only if it is an object, or a list or set of objects";
  const plain = (presence === "required" || presence === "optional") && !sensitive && !writeOnly;
  return plain ? undefined : "is a block, which cannot be computed, sensitive or write-only, or have a default";
}

function defineBody(members: Attributes, owner: string, place: Place): BlockDefinition {
  const entries = Object.entries(members);
  return {
    attributes: define(Object.fromEntries(entries.filter(([, { traits }]) => !traits.block)), owner, place),
    blocks: mapEntries(
      entries.filter(([, { traits }]) => traits.block),
      ({ traits }, name) => {
        refuse(unfitForBlock(traits) ?? unsupported(traits, place), owner, name);
        const { type, fields, presence, description } = traits;
        const nesting = type.kind === "list" || type.kind === "set" ? type.kind : "single";
        const count = presence === "required" && { minItems: 1, ...(nesting === "single" && { maxItems: 1 }) };
        return { ...defineBody(fields!, `${owner}.${name}`, "nested"), nesting, description, ...count };
      },
    ),
  };
}

function define(attributes: Attributes, owner: string, place: Place): Record<string, AttributeDefinition> {
  return mapEntries(Object.entries(attributes), ({ traits }, name): AttributeDefinition => {
    refuse(traits.block ? "cannot be a block inside an attribute" : unsupported(traits, place), owner, name);
    const { type, presence, fields, sensitive, writeOnly, description } = traits;
    const flags = {
      required: presence === "required",
      optional: presence !== "required" && presence !== "computed",
      computed: place !== "settings" && place !== "action" && presence !== "required" && presence !== "optional",
      sensitive,
      writeOnly,
      description,
    };
    if (!fields) return { ...flags, type };
    const nesting = type.kind === "list" || type.kind === "set" || type.kind === "map" ? type.kind : "single";
    return { ...flags, nesting, attributes: define(fields, `${owner}.${name}`, "nested") };
  });
}

export function schemaOf({ provider, managed, data, ephemeral, action, list, functions }: Definitions): ProviderSchema {
  const blocks = (types: Definitions[SchemaKind], place: Place) =>
    mapEntries<{ attributes: Attributes; description?: string; version?: number }, object>(
      types,
      ({ attributes, description, version }, name) => ({
        description,
        version,
        ...defineBody(attributes, name, place),
      }),
    );
  const parameter = (name: string, { type, description, presence }: Traits) => ({
    name,
    type,
    description,
    allowNull: presence !== "required",
  });
  managed.forEach(checkIdentity);
  return defineProviderSchema({
    provider: defineBody(provider.settings ?? {}, "settings", "settings"),
    resources: blocks(managed, "managed"),
    dataSources: blocks(data, "read"),
    ephemeralResources: blocks(ephemeral, "read"),
    actions: blocks(action, "action"),
    listResources: blocks(list, "settings"),
    functions: mapEntries(functions, ({ parameters, rest, returns, description }) => ({
      description,
      returns: returns.traits.type,
      parameters: Object.entries(parameters).map(([name, { traits }]) => parameter(name, traits)),
      variadic: rest && parameter("rest", rest.traits),
    })),
  });
}
