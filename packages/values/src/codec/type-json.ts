import { compareStrings } from "../text.js";
import {
  COLLECTION_TYPES,
  boolType,
  dynamicType,
  isCollectionType,
  numberType,
  objectType,
  stringType,
  tupleType,
  typeEquals,
  type ObjectType,
  type Type,
} from "../type.js";
import { CodecError } from "./error.js";
import type { Json } from "./json-parse.js";
import { quote } from "./json-write.js";

/** A type as state files and providers spell it: `["list", "string"]`. Write it out with `stringifyJson`. */
export function typeToJson(type: Type): Json {
  if (isCollectionType(type)) return [type.kind, typeToJson(type.element)];
  if (type.kind === "tuple") return ["tuple", type.elements.map(typeToJson)];
  if (type.kind !== "object") return type.kind;
  const attributes = new Map(Array.from(type.attributes, ([name, each]) => [name, typeToJson(each)]));
  return type.optional?.size ? ["object", attributes, [...type.optional].sort(compareStrings)] : ["object", attributes];
}

const objectTexts = new WeakMap<Type, string>();

/** The same as text, for the type of a value, which has no optional attributes. */
export function typeToText(type: Type): string {
  if (isCollectionType(type)) return `["${type.kind}",${typeToText(type.element)}]`;
  if (type.kind === "tuple") return `["tuple",[${type.elements.map(typeToText).join(",")}]]`;
  if (type.kind !== "object") return `"${type.kind}"`;
  let text = objectTexts.get(type);
  if (text === undefined) {
    const attributes = Array.from(type.attributes, ([name, each]) => `${quote(name)}:${typeToText(each)}`);
    objectTexts.set(type, (text = `["object",{${attributes.join(",")}}]`));
  }
  return text;
}

const NAMED = new Map<unknown, Type>([stringType, numberType, boolType, dynamicType].map((type) => [type.kind, type]));

/** Takes what `parseJson` or `JSON.parse` gives. */
export function typeFromJson(json: unknown): Type {
  return readType(json, true);
}

/** The same with every attribute required, as in the type of a value. */
export function typeOfValueFromJson(json: unknown): Type {
  return readType(json, false);
}

/** The objects of one block each spell out the same type, so the last few that were read are used again. */
const recent = new Array<ObjectType | undefined>(64).fill(undefined);

function shared(type: ObjectType): Type {
  const [first = ""] = type.attributes.keys();
  const slot = (type.attributes.size * 7 + first.length) % recent.length;
  return recent[slot] && typeEquals(recent[slot], type) ? recent[slot] : (recent[slot] = type);
}

function readType(json: unknown, keepOptional: boolean): Type {
  const read = (inner: unknown): Type => readType(inner, keepOptional);
  const named = NAMED.get(json);
  if (named) return named;
  const [kind, inner, optional, ...extra] = Array.isArray(json) ? (json as unknown[]) : [];
  if (optional === undefined) {
    if (kind === "list" || kind === "set" || kind === "map") return COLLECTION_TYPES[kind](read(inner));
    if (kind === "tuple" && (Array.isArray(inner) || inner === null)) return tupleType((inner ?? []).map(read));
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
      members.map(([name, each]) => [name, read(each)]),
      keepOptional ? (names as string[]) : undefined,
    );
    if (names.every((name) => type.attributes.has(name as string))) return shared(type);
  }
  throw new CodecError("this is not the description of a type");
}
