// Between the engine's values and the plain data that handlers take and give.
import { isDeepStrictEqual } from "node:util";
import { errorOf } from "@yuba/diagnostics";
import type { ProviderDiagnostic } from "@yuba/providers";
import {
  convert,
  fromPlain,
  hasDynamic,
  isMapping,
  listType,
  mapType,
  nullValue,
  objectType,
  objectValue,
  setType,
  toPlain,
} from "@yuba/values";
import type { Path, Type, Value } from "@yuba/values";
import type { Attributes, Traits } from "./attribute.js";

export type Data = Record<string, unknown>;

export const pathTo = (name: string): Path => [{ kind: "attribute", name }];

export function member(object: Value, name: string): Value {
  return (isMapping(object) && object.entries.get(name)) || nullValue();
}

export function build(attributes: Attributes, valueOf: (name: string, traits: Traits) => Value): Value {
  return objectValue(Object.entries(attributes).map(([name, { traits }]) => [name, valueOf(name, traits)]));
}

export const nullObject = (attributes: Attributes): Value =>
  nullValue(build(attributes, (_, { type }) => nullValue(type)).type);

/** A handler may leave out an object's fields, which are then null. */
function lenient(type: Type): Type {
  if (type.kind === "object") {
    return objectType(
      Array.from(type.attributes, ([name, field]) => [name, lenient(field)]),
      type.attributes.keys(),
    );
  }
  if (type.kind !== "list" && type.kind !== "set" && type.kind !== "map") return type;
  return { list: listType, set: setType, map: mapType }[type.kind](lenient(type.element));
}

export function typed(name: string, { type }: Traits, data: unknown): Value {
  const converted = convert(fromPlain(data), lenient(type));
  if (converted.ok) return converted.value;
  throw new Error(`The provider gave "${name}" a value of the wrong type: ${converted.message}.`);
}

/** What the user wrote for an attribute, or its default. */
export function configured(config: Value, name: string, traits: Traits): Value {
  const value = member(config, name);
  return value.kind === "null" ? typed(name, traits, traits.fallback) : value;
}

export function plainConfig(attributes: Attributes, config: Value): Data {
  const given = Object.entries(attributes).filter(([, { traits }]) => traits.presence !== "computed");
  return Object.fromEntries(given.map(([name, { traits }]) => [name, toPlain(configured(config, name, traits))]));
}

/** An object with a handler's answer laid over it. */
export function overlay(attributes: Attributes, base: Value, answer: Data): Value {
  return build(attributes, (name, traits) => {
    if (traits.writeOnly) return nullValue(traits.type);
    // Plain data does not tell a list from a tuple, so an unchanged value of any type keeps the type that it had.
    const same = hasDynamic(traits.type) && isDeepStrictEqual(answer[name], toPlain(member(base, name)));
    if (answer[name] !== undefined && !same) return typed(name, traits, answer[name]);
    return base.kind === "null" ? nullValue(traits.type) : member(base, name);
  });
}

/** Fills what a plan left unknown. What the answer lacks or gets wrong is an error, but the object is still given. */
export function complete(
  attributes: Attributes,
  planned: Value,
  answer: Data | void,
): { value: Value; diagnostics: ProviderDiagnostic[] } {
  const diagnostics: ProviderDiagnostic[] = [];
  const value = build(attributes, (name, traits) => {
    if (member(planned, name).whollyKnown) return member(planned, name);
    try {
      if (answer?.[name] === undefined) throw new Error(`The provider gave no value for "${name}".`);
      return typed(name, traits, answer[name]);
    } catch (thrown) {
      diagnostics.push({
        ...errorOf("provider-reported", "Invalid answer from the provider", (thrown as Error).message),
        path: pathTo(name),
      });
      return nullValue(traits.type);
    }
  });
  return { value, diagnostics };
}

export function validate(attributes: Attributes, config: Value): ProviderDiagnostic[] {
  return Object.entries(attributes).flatMap(([name, { traits }]) => {
    const value = member(config, name);
    const problem = value.kind !== "null" && value.whollyKnown && traits.check?.(toPlain(value) as never);
    return problem
      ? { ...errorOf("provider-reported", `Invalid value for "${name}"`, problem), path: pathTo(name) }
      : [];
  });
}
