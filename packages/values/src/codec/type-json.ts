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

function slotFor(members: ReadonlyMap<string, unknown>): number {
  const [first = ""] = members.keys();
  return (members.size * 7 + first.length) % recent.length;
}

function hasMembers({ attributes }: ObjectType, members: ReadonlyMap<string, Type>): boolean {
  if (attributes.size !== members.size) return false;
  for (const [name, type] of members)
    if (!attributes.has(name) || !typeEquals(attributes.get(name)!, type)) return false;
  return true;
}

function sharedObjectType(members: ReadonlyMap<string, Type>): ObjectType {
  const slot = slotFor(members);
  return recent[slot] && hasMembers(recent[slot], members) ? recent[slot] : (recent[slot] = objectType(members));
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
    const members = new Map<string, Type>();
    const given = inner instanceof Map ? (inner as Map<string, unknown>) : new Map(Object.entries(inner ?? {}));
    given.forEach((each, name) => members.set(name, read(each)));
    const type = keepOptional && names.length > 0 ? objectType(members, names as string[]) : sharedObjectType(members);
    if (names.every((name) => type.attributes.has(name as string))) return type;
  }
  throw new CodecError("this is not the description of a type");
}
