import {
  dynamicType,
  isMapping,
  isSequence,
  listType,
  listValue,
  mapType,
  mapValue,
  objectType,
  objectValue,
  quoteString,
  stringType,
  stringValue,
  tupleType,
  tupleValue,
  typeEquals,
  unknownValue,
  withMarks,
  type MappingValue,
  type Type,
  type Value,
} from "@yuba/values";
import {
  aString,
  aValue,
  converted,
  define,
  fail,
  failQuoting,
  itemsOf,
  marksFrom,
  parameter,
  stringList,
  textOf,
  type Arguments,
  type Definitions,
} from "../define.js";

const NOT_A_MAP = "must be a map or an object";
const entriesOf = (value: Value): ReadonlyMap<string, Value> => (value as MappingValue).entries;
const missingKey = (key: Value): never =>
  failQuoting(`there is no key ${quoteString(textOf(key))}, and no default was given`, 1);

function lookupType(args: Arguments): Type {
  const [{ type }, key, fallback] = args;
  if (args.length > 3) fail("there can be only one default", 3);
  if (type.kind === "map") {
    if (args.length === 3) converted(fallback, type.element, 2);
    return type.element;
  }
  if (type.kind !== "object") fail(NOT_A_MAP, 0);
  if (key.kind === "unknown") return dynamicType;
  return type.attributes.get(textOf(key)) ?? (args.length === 3 ? fallback.type : missingKey(key));
}

function mergeType(args: readonly Value[]): Type {
  for (const [i, { type }] of args.entries()) {
    if (type.kind === "dynamic") return dynamicType;
    if (type.kind !== "map" && type.kind !== "object") fail(NOT_A_MAP, i);
  }
  const first = args[0]?.type;
  const alike = first && args.every(({ type }) => typeEquals(type, first));
  if (alike && first.kind === "map") return first;
  if (!args.some(({ kind }) => kind === "unknown")) return first ? dynamicType : objectType([]);
  const attributes = new Map<string, Type>();
  for (const value of args) {
    if (value.kind === "null") continue;
    if (value.type.kind === "object") value.type.attributes.forEach((type, name) => attributes.set(name, type));
    else if (value.kind === "map") value.entries.forEach(({ type }, name) => attributes.set(name, type));
    else return dynamicType;
  }
  return objectType(attributes);
}

function pairedKeys(keys: Value, count: number): string[] {
  if (itemsOf(keys).length !== count) fail("there must be as many keys as values");
  return itemsOf(keys).map((key) => (key.kind === "null" ? fail("must not have a null element", 0) : textOf(key)));
}

export const mapFunctions: Definitions = {
  keys: define({
    description: "Lists the keys of a map or object, in order.",
    parameters: [aValue("inputMap", "unknown", "marked")],
    returnType([{ type }]) {
      if (type.kind === "map") return listType(stringType);
      return type.kind === "object"
        ? tupleType(new Array<Type>(type.attributes.size).fill(stringType))
        : fail(NOT_A_MAP, 0);
    },
    call([map], type) {
      if (map.type.kind === "object")
        return withMarks(tupleValue(Array.from(map.type.attributes.keys(), stringValue)), map.marks);
      return withMarks(isMapping(map) ? stringList([...map.entries.keys()]) : unknownValue(type), map.marks);
    },
  }),
  values: define({
    description: "Lists the values of a map or object, in order of their keys.",
    parameters: [aValue("mapping", "marked")],
    returnType([{ type }]) {
      if (type.kind === "map") return listType(type.element);
      return type.kind === "object" ? tupleType([...type.attributes.values()]) : fail(NOT_A_MAP, 0);
    },
    call([map], type) {
      const items = [...entriesOf(map).values()];
      return withMarks(type.kind === "list" ? listValue(items, type.element) : tupleValue(items), map.marks);
    },
  }),
  lookup: define({
    description: "Gives the value under a key, or a default if there is none.",
    parameters: [aValue("inputMap", "marked"), aString("key", "marked")],
    variadic: aValue("default", "unknown", "dynamic", "null", "marked"),
    returnType: lookupType,
    nullable: true,
    call(args, type) {
      const [map, key, fallback] = args;
      const found =
        entriesOf(map).get(textOf(key)) ?? (args.length === 3 ? converted(fallback, type, 2) : missingKey(key));
      return withMarks(withMarks(found, map.marks), key.marks);
    },
  }),
  merge: define({
    description: "Combines maps or objects. Where keys are the same, the later argument wins.",
    variadic: aValue("maps", "dynamic", "null", "marked"),
    returnType: mergeType,
    call(args, type) {
      const entries = new Map<string, Value>();
      for (const [i, value] of args.entries()) {
        if (isMapping(value)) value.entries.forEach((item, key) => entries.set(key, item));
        // After an untyped null OpenTofu checks no more types, and an empty list gets through.
        else if (value.kind !== "null" && !(isSequence(value) && value.items.length === 0)) fail(NOT_A_MAP, i);
      }
      const merged = type.kind === "map" ? mapValue(entries, type.element) : objectValue(entries);
      return marksFrom(
        args.filter(({ kind }) => kind !== "null"),
        merged,
      );
    },
  }),
  transpose: define({
    description: "Swaps the keys and the elements of a map of lists of strings.",
    parameters: [parameter("values", mapType(listType(stringType)))],
    returnType: mapType(listType(stringType)),
    call([map], type) {
      if (!map.whollyKnown) return unknownValue(type);
      const swapped = new Map<string, string[]>();
      for (const [key, list] of entriesOf(map)) {
        if (list.kind === "null") fail("must not have a null list", 0);
        for (const item of itemsOf(list)) {
          if (item.kind !== "string") fail("must not have a null in any list", 0);
          if (!swapped.get(item.value)?.push(key)) swapped.set(item.value, [key]);
        }
      }
      return mapValue(
        Array.from(swapped, ([key, texts]) => [key, stringList(texts)]),
        listType(stringType),
      );
    },
  }),
  zipmap: define({
    description: "Pairs a list of keys with a list of values.",
    parameters: [parameter("keys", listType(stringType), "marked"), aValue("values", "marked")],
    returnType([keys, { type }]) {
      if (type.kind === "list") return mapType(type.element);
      if (type.kind !== "tuple") fail("must be a list or a tuple", 1);
      if (!keys.whollyKnown) return dynamicType;
      return objectType(pairedKeys(keys, type.elements.length).map((key, i) => [key, type.elements[i]!]));
    },
    call(args, type) {
      const [keys, values] = [args[0], itemsOf(args[1])];
      if (!keys.whollyKnown) return marksFrom(args, unknownValue(type));
      const entries = pairedKeys(keys, values.length).map((key, i) => [key, values[i]!] as const);
      return marksFrom(
        args,
        marksFrom(itemsOf(keys), type.kind === "map" ? mapValue(entries, type.element) : objectValue(entries)),
      );
    },
  }),
};
