import {
  boolType,
  boolValue,
  dynamicType,
  equals,
  isLarge,
  isSequence,
  lengthOf,
  lengthRange,
  listType,
  listValue,
  nullValue,
  numberType,
  numberValue,
  refine,
  stringType,
  toNum,
  typeEquals,
  unify,
  unknownValue,
  valueKey,
  withMarks,
  convert,
  type CollectionType,
  type Type,
  type Value,
} from "@yuba/values";
import {
  aNumber,
  aValue,
  bigIntOf,
  converted,
  define,
  fail,
  integerOf,
  itemsOf,
  parameter,
  type Definitions,
} from "../define.js";
import { countCharacters } from "../text/characters.js";
import { positionsIn, positionsOf } from "./positions.js";

// Functions that pick something out of a collection, or say something about it.

function length(value: Value): Value {
  if (value.kind === "string") return withMarks(numberValue(countCharacters(value.value)), value.marks);
  if (value.kind !== "unknown" || (value.type.kind !== "string" && value.type.kind !== "dynamic"))
    return lengthOf(value);
  const min = { value: toNum(countCharacters(value.refinement.prefix ?? "")), inclusive: true };
  return withMarks(refine(unknownValue(numberType), value.type.kind === "string" ? { min } : {}), value.marks);
}

function wrappedIndex(index: Value, size: number): number {
  const whole = integerOf(index, 1);
  if (size === 0) fail("must not be empty", 0);
  const remainder = Number.isSafeInteger(whole) ? whole % size : Number(bigIntOf(index, 1) % BigInt(size));
  return (remainder + size) % size;
}

/** Where an equal element may be: `known` ones can be compared now, and `open` ones may have to wait for a value. */
function candidates(
  list: Value,
  wanted: Value,
): { readonly known: readonly number[]; readonly open: readonly number[] } {
  // Nulls of all types are equal, which their keys need not be.
  if (!isLarge(list) || wanted.kind === "null") {
    const all = itemsOf(list).map((_, at) => at);
    return { known: all, open: list.whollyKnown && wanted.whollyKnown ? [] : all };
  }
  const { all, byKey, open } = positionsIn(list);
  return wanted.whollyKnown ? { known: byKey.get(valueKey(wanted)) ?? [], open } : { known: [], open: all };
}

/** Whether the element at a position is the wanted one; nothing if that cannot be told yet. */
function verdict(list: Value, at: number, wanted: Value): boolean | undefined {
  const equal = equals(itemsOf(list)[at]!, wanted);
  return equal.kind === "bool" ? equal.value : undefined;
}

const isList = ({ kind }: Type): boolean => kind === "list" || kind === "tuple";
const AT_MOST_ONE = "must be a sequence of one element, or none";
const keyType = (keys: Value, wanted: Value): Type =>
  unify([keys.type, wanted.type]) ?? fail("the keys and the keys to search for must have the same type");

export const searchFunctions: Definitions = {
  length: define({
    description: "Counts the elements of a collection or the characters of a string.",
    parameters: [aValue("value", "dynamic", "unknown", "marked")],
    returnType: ([{ type }]) =>
      type.kind === "number" || type.kind === "bool" ? fail("must be a string or a collection", 0) : numberType,
    call: ([value]) => length(value),
  }),
  alltrue: define({
    description: "Tells whether every element of a list is true.",
    parameters: [parameter("list", listType(boolType))],
    returnType: boolType,
    call([list]) {
      const other = itemsOf(list).find((item) => item.kind !== "bool" || !item.value);
      return other?.kind === "unknown" ? unknownValue(boolType) : boolValue(!other);
    },
  }),
  anytrue: define({
    description: "Tells whether some element of a list is true.",
    parameters: [parameter("list", listType(boolType))],
    returnType: boolType,
    call([list]) {
      const found = itemsOf(list).some((item) => item.kind === "bool" && item.value);
      return found || list.whollyKnown ? boolValue(found) : unknownValue(boolType);
    },
  }),
  coalesce: define({
    description: "Gives the first argument that is neither null nor an empty string.",
    variadic: aValue("vals", "unknown", "dynamic", "null"),
    returnType: (args) =>
      unify(args.map(({ type }) => type)) ??
      fail("there must be at least one argument, and all must have the same type"),
    call(args, type) {
      for (const argument of args) {
        const result = convert(argument, type);
        if (!result.ok || result.value.kind === "null") continue;
        const { value } = result;
        if (value.kind === "unknown") return unknownValue(type);
        if (type !== stringType || value.kind !== "string" || value.value !== "") return value;
      }
      return fail("every argument is null or an empty string");
    },
  }),
  coalescelist: define({
    description: "Gives the first list that is not empty.",
    variadic: aValue("vals", "unknown", "dynamic", "null"),
    returnType(args) {
      if (args.length === 0) fail("it needs an argument");
      for (const [i, { kind, type }] of args.entries()) {
        if (kind === "unknown") return dynamicType;
        if (!isList(type)) fail("must be a list or a tuple", i);
      }
      return args.every(({ type }) => typeEquals(type, args[0].type)) ? args[0].type : dynamicType;
    },
    call(args, type) {
      const first = args.find((list) => list.kind === "unknown" || (isSequence(list) && list.items.length > 0));
      return first?.kind === "unknown" ? unknownValue(type) : (first ?? fail("every list is null or empty"));
    },
  }),
  contains: define({
    description: "Tells whether a list, tuple or set has a given element.",
    parameters: [aValue("list"), aValue("value", "null", "dynamic")],
    returnType: ([, { kind, type }]) => (kind === "unknown" && type.kind === "dynamic" ? type : boolType),
    call([list, wanted]) {
      if (!isSequence(list)) fail("must be a list, a tuple or a set", 0);
      const { known, open } = candidates(list, wanted);
      if (known.some((at) => verdict(list, at, wanted))) return boolValue(true);
      const undecided = open.some((at) => verdict(list, at, wanted) === undefined);
      return undecided ? unknownValue(boolType) : boolValue(false);
    },
  }),
  index: define({
    description: "Finds the position of the first element that equals a value.",
    parameters: [aValue("list"), aValue("value")],
    returnType: numberType,
    call([list, wanted]) {
      if (!isList(list.type)) fail("must be a list or a tuple", 0);
      const { known, open } = candidates(list, wanted);
      const found = known.find((at) => verdict(list, at, wanted));
      const first = open.find((at) => at > (found ?? Infinity) || verdict(list, at, wanted) === undefined);
      if (first !== undefined && first < (found ?? Infinity)) return unknownValue(numberType);
      return found === undefined ? fail("the list has no such element") : numberValue(found);
    },
  }),
  element: define({
    description: "Picks an element by position, wrapping around at either end of the list.",
    parameters: [aValue("list", "marked"), aNumber("index")],
    nullable: true,
    returnType([{ type }, index]) {
      if (type.kind === "list") return type.element;
      if (type.kind !== "tuple") fail("must be a list or a tuple", 0);
      return index.kind === "unknown" ? dynamicType : type.elements[wrappedIndex(index, type.elements.length)]!;
    },
    call: ([list, index]) => withMarks(itemsOf(list)[wrappedIndex(index, itemsOf(list).length)]!, list.marks),
  }),
  one: define({
    description: "Gives the only element of a collection, or null if it is empty.",
    parameters: [aValue("list")],
    nullable: true,
    returnType([{ type }]) {
      if (type.kind === "list" || type.kind === "set") return type.element;
      return type.kind === "tuple" && type.elements.length <= 1
        ? (type.elements[0] ?? dynamicType)
        : fail(AT_MOST_ONE, 0);
    },
    call([list], type) {
      const [min, max] = lengthRange(list);
      if (min !== max) return unknownValue(type);
      return max > 1 ? fail(AT_MOST_ONE, 0) : (itemsOf(list)[0] ?? nullValue(type));
    },
  }),
  matchkeys: define({
    description: "Keeps the values whose key, at the same position in a second list, is in a third.",
    parameters: ["values", "keys", "searchset"].map((name) => parameter(name, listType(dynamicType))),
    returnType([values, keys, wanted]) {
      keyType(keys, wanted);
      return values.type;
    },
    call([values, keys, wanted], type) {
      if (itemsOf(values).length !== itemsOf(keys).length) fail("there must be as many keys as values");
      const none = listValue([], (type as CollectionType).element);
      if (itemsOf(wanted).length === 0) return none;
      if (!values.whollyKnown || !keys.whollyKnown) return unknownValue(type);
      const common = keyType(keys, wanted);
      const search = itemsOf(converted(wanted, common, 2));
      const firstUnknown = search.findIndex((key) => !key.whollyKnown);
      const known = search.slice(0, firstUnknown < 0 ? undefined : firstUnknown);
      const matches = positionsOf(known, converted(keys, common, 1));
      // OpenTofu gives up with an empty list, not an unknown one, when it has to compare with an unknown.
      if (firstUnknown >= 0 && matches.length < itemsOf(keys).length) return none;
      return listValue(
        matches.map((at) => itemsOf(values)[at]!),
        none.type.element,
      );
    },
  }),
};
