import { defineProviderSchema, type AttributeDefinition, type ProviderSchema } from "@yuba/providers";
import type { Attributes, Traits } from "./attribute.js";
import type { Definitions } from "./definitions.js";

const mapEntries = <T, U>(entries: Iterable<[string, T]>, change: (item: T, name: string) => U): Record<string, U> =>
  Object.fromEntries(Array.from(entries, ([name, item]) => [name, change(item, name)]));

/** Where the attributes are: only the top level of a resource, data source or ephemeral resource can have everything. */
type Place = "managed" | "read" | "settings" | "nested";

function unsupported({ presence, writeOnly, replaces, check }: Traits, place: Place): string | undefined {
  const computed = presence === "computed" || presence === "either";
  if (writeOnly && (computed || presence === "default"))
    return "cannot be write-only if it is computed or has a default";
  if (place === "managed") return undefined;
  if (writeOnly || replaces) return "can be write-only or force replacement only at the top level of a resource";
  if (place !== "read" && computed) return "cannot be computed there";
  return place === "nested" && (presence === "default" || check)
    ? "cannot have a default or a validation inside an object"
    : undefined;
}

function define(attributes: Attributes, owner: string, place: Place): Record<string, AttributeDefinition> {
  return mapEntries(Object.entries(attributes), ({ traits }, name): AttributeDefinition => {
    const problem = unsupported(traits, place);
    if (problem) throw new TypeError(`The attribute ${owner}.${name} ${problem}.`);
    const { type, presence, fields, sensitive, writeOnly, description } = traits;
    const flags = {
      required: presence === "required",
      optional: presence !== "required" && presence !== "computed",
      computed: place !== "settings" && presence !== "required" && presence !== "optional",
      sensitive,
      writeOnly,
      description,
    };
    if (!fields) return { ...flags, type };
    const nesting = type.kind === "list" || type.kind === "set" || type.kind === "map" ? type.kind : "single";
    return { ...flags, nesting, attributes: define(fields, `${owner}.${name}`, "nested") };
  });
}

export function schemaOf({ provider, managed, data, ephemeral, functions }: Definitions): ProviderSchema {
  const blocks = (types: Definitions["managed" | "data" | "ephemeral"], place: Place) =>
    mapEntries<{ attributes: Attributes; description?: string; version?: number }, object>(
      types,
      ({ attributes, description, version }, name) => ({
        description,
        version,
        attributes: define(attributes, name, place),
      }),
    );
  return defineProviderSchema({
    provider: { attributes: define(provider.settings ?? {}, "settings", "settings") },
    resources: blocks(managed, "managed"),
    dataSources: blocks(data, "read"),
    ephemeralResources: blocks(ephemeral, "read"),
    functions: mapEntries(functions, ({ parameters, returns, description }) => ({
      description,
      returns: returns.traits.type,
      parameters: Object.entries(parameters).map(([name, { traits }]) => ({
        name,
        type: traits.type,
        description: traits.description,
        allowNull: traits.presence !== "required",
      })),
    })),
  });
}
