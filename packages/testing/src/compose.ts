import { didYouMean, error, type Diagnostic, type Result } from "@yuba/diagnostics";
import { nullWriteOnly, type AttributeSchema, type BlockSchema, type NestedBlockSchema } from "@yuba/providers";
import { boolValue, convert, isMapping, isSequence, listValue, mapValue, nullValue, numberValue } from "@yuba/values";
import { commonType, objectValue, setValue, stringValue, tupleValue, withoutOptional } from "@yuba/values";
import type { Type, Value } from "@yuba/values";

export type GivenValues = ReadonlyMap<string, Value>;

/** An object as a mock gives it: what is configured, then what the test gives, then made-up values for the rest. */
export function compose(type: string, block: BlockSchema, config: Value, given: GivenValues): Result<Value> {
  const diagnostics: Diagnostic[] = [];
  const value = composeBlock({ path: type, diagnostics }, block, config, given);
  return { value: nullWriteOnly(value, block), diagnostics };
}

interface Place {
  readonly path: string;
  readonly diagnostics: Diagnostic[];
}

const inside = (place: Place, name: string): Place => ({ ...place, path: `${place.path}.${name}` });

function refuse({ path, diagnostics }: Place, reason: string): void {
  diagnostics.push(error("Invalid mock or override", `The test gives a value for ${path}, but ${reason}`));
}

function composeBlock(place: Place, { attributes, blocks }: BlockSchema, config: Value, given: GivenValues): Value {
  if (!isMapping(config)) return config;
  for (const name of given.keys()) {
    if (attributes.has(name) || blocks.has(name)) continue;
    refuse(inside(place, name), `there is no such attribute.${didYouMean(name, config.entries.keys())}`);
  }
  return objectValue(
    Array.from(config.entries, ([name, value]) => {
      const [attribute, own] = [attributes.get(name), inside(place, name)];
      return [
        name,
        attribute
          ? composeAttribute(own, attribute, value, given.get(name))
          : composeNested(own, blocks.get(name)!, value, given.get(name)),
      ];
    }),
  );
}

function composeAttribute(place: Place, schema: AttributeSchema, config: Value, given: Value | undefined): Value {
  const type = withoutOptional(schema.type);
  // With `ignore_changes`, even what only the provider sets comes back as configuration.
  const configured = config.kind !== "null" && (schema.optional || !schema.computed);
  if (!given) return configured || !schema.computed ? config : madeUp(type, place.path);
  const converted = convert(given, type);
  if (!schema.computed) refuse(place, "only what the provider computes can be mocked. Set it in the configuration.");
  else if (configured) refuse(place, "the configuration sets it. Remove one of the two.");
  else if (!converted.ok) refuse(place, `it has the wrong type: ${converted.message}.`);
  else return converted.value;
  return config;
}

/** One given object serves every block of its type. */
function composeNested(
  place: Place,
  { nesting, block }: NestedBlockSchema,
  config: Value,
  given: Value | undefined,
): Value {
  const size = isSequence(config)
    ? config.items.length
    : isMapping(config) && nesting === "map"
      ? config.entries.size
      : 1;
  if (given && given.kind !== "object") refuse(place, "that is a block, so write one object for it.");
  else if (given && (config.kind === "null" || size === 0)) refuse(place, "the configuration has no such block.");
  if (size === 0) return config;
  const values: GivenValues = given?.kind === "object" ? given.entries : new Map();
  const one = (item: Value, key?: string | number): Value =>
    composeBlock(key === undefined ? place : inside(place, String(key)), block, item, values);
  if (isSequence(config)) {
    const items = config.items.map(one);
    if (config.kind === "tuple") return tupleValue(items);
    return (config.kind === "set" ? setValue : listValue)(items, commonType(items) ?? config.type.element);
  }
  if (nesting !== "map" || !isMapping(config)) return one(config);
  const entries = Array.from(config.entries, ([key, item]) => [key, one(item, key)] as const);
  return config.kind === "map" ? mapValue(entries, config.type.element) : objectValue(entries);
}

function madeUp(type: Type, path: string): Value {
  switch (type.kind) {
    case "string":
      return stringValue(wordFor(path));
    case "number":
      return numberValue(0);
    case "bool":
      return boolValue(false);
    case "list":
      return listValue([], type.element);
    case "set":
      return setValue([], type.element);
    case "map":
      return mapValue([], type.element);
    case "tuple":
      return tupleValue(type.elements.map((element, at) => madeUp(element, `${path}.${at}`)));
    case "object":
      return objectValue(Array.from(type.attributes, ([name, member]) => [name, madeUp(member, `${path}.${name}`)]));
    case "dynamic":
      return nullValue(type);
  }
}

/** The same in every plan and apply, or each would see a change. Letters alone suit the most validators. */
function wordFor(path: string): string {
  const { createHash } = require("node:crypto") as typeof import("node:crypto");
  const bytes = createHash("sha256").update(path).digest().subarray(0, 10);
  return String.fromCharCode(...bytes.map((byte) => 97 + (byte % 26)));
}
