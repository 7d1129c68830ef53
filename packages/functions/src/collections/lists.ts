import {
  compareStrings,
  dynamicType,
  isMapping,
  isSequence,
  lengthRange,
  listType,
  listValue,
  mergeMarks,
  refine,
  stringType,
  tupleType,
  tupleValue,
  unify,
  unknownValue,
  unmark,
  valueKey,
  withMarks,
  type CollectionType,
  type Mark,
  type Type,
  type Value,
} from "@yuba/values";
import {
  aNumber,
  aValue,
  converted,
  define,
  fail,
  integerOf,
  itemsOf,
  marksFrom,
  parameter,
  textOf,
  type Arguments,
  type Definitions,
} from "../define.js";

// Functions that make a list out of lists.

function sequenceOf(items: readonly Value[], type: Type): Value {
  return type.kind === "list" ? listValue(items, type.element) : tupleValue(items);
}

const isSequenceType = ({ kind }: Type): boolean => kind === "list" || kind === "set" || kind === "tuple";

function flatten(root: Value): Value {
  const flat: Value[] = [];
  let marks: readonly Mark[] = [];
  let known = true;
  const visit = (list: Value): void => {
    marks = mergeMarks(marks, list.marks);
    if (list.kind === "unknown" || (list.kind === "set" && !list.whollyKnown && list.items.length > 1)) {
      known = false;
      return;
    }
    for (const item of isMapping(list) ? list.entries.values() : itemsOf(list)) {
      if (item.kind !== "null" && isSequenceType(item.type)) visit(item);
      else if (item.kind === "unknown" && item.type.kind === "dynamic" && !item.containsMarks) known = false;
      else flat.push(item);
    }
  };
  visit(root);
  return withMarks(known ? tupleValue(flat) : unknownValue(), marks);
}

function concatType(args: readonly Value[]): Type {
  if (args.length === 0) fail("it needs an argument");
  const common = args.every(({ type }) => type.kind === "list") && unify(args.map(({ type }) => type));
  if (common) return common;
  for (const [i, { kind, type }] of args.entries()) {
    if (type.kind !== "list" && type.kind !== "tuple") fail("must be a list or a tuple", i);
    if (kind === "unknown" && type.kind === "list") return dynamicType;
  }
  if (args.every(isSequence)) return dynamicType;
  return tupleType(
    args.flatMap((list) => (list.type.kind === "tuple" ? list.type.elements : itemsOf(list).map(({ type }) => type))),
  );
}

/** Checks whatever is known of the bounds; gives them if both are. */
function sliceBounds([list, from, to]: Arguments): readonly [number, number] | undefined {
  const [min, max] = lengthRange(list);
  const [start, end] = [from, to].map((bound, i) => {
    if (bound.kind === "unknown") return undefined;
    const position = integerOf(bound, i + 1);
    if (position < 0) fail("must not be negative", i + 1);
    return min === max && position > max ? fail("must not be past the end of the list", i + 1) : position;
  });
  if (start === undefined || end === undefined) return undefined;
  return start > end ? fail("must not be past the end index", 1) : [start, end];
}

export const listFunctions: Definitions = {
  chunklist: define({
    description: "Cuts a list into lists of a given size.",
    parameters: [parameter("list", listType(dynamicType), "marked"), aNumber("size", "marked")],
    returnType: ([list]) => listType(list.type),
    call(args) {
      const [list, size] = [unmark(args[0]), integerOf(args[1], 1)];
      if (size < 0) fail("must not be negative", 1);
      const items = itemsOf(list);
      const step = size || items.length;
      const chunks: Value[] = [];
      for (let at = 0; at < items.length; at += step) chunks.push(sequenceOf(items.slice(at, at + step), list.type));
      return marksFrom(args, listValue(chunks, list.type));
    },
  }),
  compact: define({
    description: "Drops the nulls and empty strings from a list.",
    parameters: [parameter("list", listType(stringType))],
    returnType: listType(stringType),
    call: ([list], type) =>
      list.whollyKnown
        ? sequenceOf(
            itemsOf(list).filter((item) => item.kind === "string" && item.value !== ""),
            type,
          )
        : unknownValue(type),
  }),
  concat: define({
    description: "Joins lists end to end.",
    variadic: aValue("seqs", "marked"),
    returnType: concatType,
    call(args, type) {
      const items: Value[] = [];
      args.forEach((list, i) => itemsOf(converted(list, type, i)).forEach((item) => items.push(item)));
      return marksFrom(args, sequenceOf(items, type));
    },
  }),
  distinct: define({
    description: "Keeps the first of each group of equal elements.",
    parameters: [parameter("list", listType(dynamicType))],
    returnType: ([list]) => list.type,
    call([list], type) {
      if (!list.whollyKnown) return unknownValue(type);
      const seen = new Set<string>();
      return sequenceOf(
        itemsOf(list).filter((item) => seen.size < seen.add(valueKey(item)).size),
        type,
      );
    },
  }),
  flatten: define({
    description: "Replaces nested lists, at any depth, with their elements.",
    parameters: [aValue("list", "marked")],
    returnType: ([list]) =>
      list.whollyKnown && !isSequence(list) ? fail("must be a list, a set or a tuple", 0) : dynamicType,
    call: ([list]) => flatten(list),
  }),
  reverse: define({
    description: "Turns a list back to front.",
    parameters: [aValue("list", "marked")],
    returnType([{ type }]) {
      if (type.kind === "tuple") return tupleType([...type.elements].reverse());
      return isSequenceType(type)
        ? listType((type as CollectionType).element)
        : fail("must be a list, a set or a tuple", 0);
    },
    call: ([list], type) => withMarks(sequenceOf([...itemsOf(list)].reverse(), type), list.marks),
  }),
  slice: define({
    description: "Takes the elements from one position up to, but not including, another.",
    parameters: [aValue("list", "marked"), aNumber("start_index"), aNumber("end_index")],
    returnType(args) {
      const { type } = args[0];
      if (type.kind === "set") fail("a set has no order; convert it with tolist first", 0);
      if (type.kind !== "list" && type.kind !== "tuple") fail("must be a list or a tuple", 0);
      const bounds = sliceBounds(args);
      if (type.kind === "list") return type;
      return bounds ? tupleType(type.elements.slice(...bounds)) : dynamicType;
    },
    call: (args, type) => withMarks(sequenceOf(itemsOf(args[0]).slice(...sliceBounds(args)!), type), args[0].marks),
  }),
  sort: define({
    description: "Puts strings in order of their Unicode code points.",
    parameters: [parameter("list", listType(stringType), "unknown")],
    returnType: listType(stringType),
    call([list], type) {
      const [minLength, maxLength] = lengthRange(list);
      if (!list.whollyKnown) return refine(unknownValue(type), { minLength, maxLength });
      if (itemsOf(list).some(({ kind }) => kind === "null")) fail("must not have a null element", 0);
      return sequenceOf(
        [...itemsOf(list)].sort((a, b) => compareStrings(textOf(a), textOf(b))),
        type,
      );
    },
  }),
};
