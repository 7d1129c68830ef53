import { compareStrings } from "../text.js";
import {
  boolType,
  dynamicType,
  isCollectionType,
  numberType,
  objectType,
  stringType,
  tupleType,
  type Type,
} from "../type.js";
import { COLLECTION_TYPES } from "../unify.js";
import { CodecError } from "./error.js";
import type { Json } from "./json-parse.js";

/** A type as state files and providers spell it: `["list", "string"]`. Write it out with `stringifyJson`. */
export function typeToJson(type: Type): Json {
  if (isCollectionType(type)) return [type.kind, typeToJson(type.element)];
  if (type.kind === "tuple") return ["tuple", type.elements.map(typeToJson)];
  if (type.kind !== "object") return type.kind;
  const attributes = new Map(Array.from(type.attributes, ([name, each]) => [name, typeToJson(each)]));
  return type.optional?.size ? ["object", attributes, [...type.optional].sort(compareStrings)] : ["object", attributes];
}

const NAMED = new Map<unknown, Type>([stringType, numberType, boolType, dynamicType].map((type) => [type.kind, type]));

/** Takes what `parseJson` or `JSON.parse` gives. */
export function typeFromJson(json: unknown): Type {
  const named = NAMED.get(json);
  if (named) return named;
  const [kind, inner, optional, ...extra] = Array.isArray(json) ? (json as unknown[]) : [];
  if (optional === undefined) {
    if (kind === "list" || kind === "set" || kind === "map") return COLLECTION_TYPES[kind](typeFromJson(inner));
    if (kind === "tuple" && (Array.isArray(inner) || inner === null)) return tupleType((inner ?? []).map(typeFromJson));
  }
  const names: unknown = optional ?? [];
  if (
    kind === "object" &&
    typeof inner === "object" &&
    !Array.isArray(inner) &&
    Array.isArray(names) &&
    extra.length === 0
  ) {
    const members: [string, unknown][] =
      inner instanceof Map ? [...(inner as Map<string, unknown>)] : Object.entries(inner ?? {});
    const type = objectType(
      members.map(([name, each]) => [name, typeFromJson(each)]),
      names as string[],
    );
    if (names.every((name) => type.attributes.has(name as string))) return type;
  }
  throw new CodecError("this is not the description of a type");
}
