import type { FunctionDefinition } from "@yuba/hcl";
import {
  dynamicType,
  lengthRange,
  listType,
  listValue,
  refine,
  setType,
  setValue,
  tupleType,
  tupleValue,
  unify,
  unknownValue,
  valueKey,
  type CollectionType,
  type TupleType,
  type Type,
  type Value,
} from "@yuba/values";
import { aValue, converted, define, fail, itemsOf, marksFrom, parameter, type Definitions } from "../define.js";
import { MAX_PRODUCT_SIZE } from "../limits.js";
import { positionsIn, positionsOf } from "./positions.js";

const aSet = (name: string): ReturnType<typeof parameter> => parameter(name, setType(dynamicType), "dynamic");
const elementOf = (type: Type): Type => (type as CollectionType).element;

function commonSetType(args: readonly Value[]): Type {
  const typed = args.filter((set) => set.kind !== "set" || set.items.length > 0 || set.type.element.kind !== "dynamic");
  if (typed.length === 0) return setType(dynamicType);
  return setType(
    unify(typed.map(({ type }) => elementOf(type))) ?? fail("the sets must have the same type of element"),
  );
}

function isIn(set: Value): (item: Value) => boolean {
  const { byKey } = positionsIn(set);
  return (item) => byKey.has(valueKey(item));
}

/** Starts from the smallest set, as one is often far larger than the others. */
function intersection(sets: readonly Value[]): readonly Value[] {
  const [smallest, ...others] = sets.toSorted((a, b) => itemsOf(a).length - itemsOf(b).length);
  const shared = others.reduce((items, set) => items.filter(isIn(set)), itemsOf(smallest!));
  return smallest === sets[0] ? shared : positionsOf(shared, sets[0]!).map((at) => itemsOf(sets[0]!)[at]!);
}

function difference([first, second]: readonly Value[]): readonly Value[] {
  const isInSecond = isIn(second!);
  return itemsOf(first!).filter((item) => !isInSecond(item));
}

/** A function that keeps some elements of its first set. */
function filtering(
  description: string,
  names: readonly string[],
  variadic: string | undefined,
  keep: (sets: readonly Value[]) => readonly Value[],
): FunctionDefinition {
  return define({
    description,
    parameters: names.map(aSet),
    ...(variadic && { variadic: aSet(variadic) }),
    returnType: commonSetType,
    call(args, type) {
      const sets = args.map((set, i) => converted(set, type, i));
      return sets.every((set) => set.whollyKnown) ? setValue(keep(sets), elementOf(type)) : unknownValue(type);
    },
  });
}

function productType(args: readonly Value[]): Type {
  if (args.length < 2) fail("it needs two arguments or more");
  const elements = args.map(({ type }, i) => {
    if (type.kind === "list" || type.kind === "set") return type.element;
    if (type.kind !== "tuple") fail("must be a list or a set", i);
    return type.elements.length === 0
      ? dynamicType
      : (unify(type.elements) ?? fail("all elements must have the same type", i));
  });
  return (args.some(({ type }) => type.kind === "set") ? setType : listType)(tupleType(elements));
}

/** OpenTofu bounds the length only while the bound stays small. */
function unknownProduct(args: readonly Value[], type: Type): Value {
  let maxLength = 1;
  for (const factor of args) {
    const [min, max] = lengthRange(factor);
    maxLength *= max;
    if (max > 1024 || maxLength > 2048 || (factor.kind === "set" && min !== max)) return unknownValue(type);
  }
  return refine(unknownValue(type), { minLength: Math.min(1, maxLength), maxLength });
}

function product(args: readonly Value[], type: Type): Value {
  if (args.some((factor) => factor.kind === "unknown" || lengthRange(factor)[0] !== itemsOf(factor).length)) {
    return unknownProduct(args, type);
  }
  const size = args.reduce((total, factor) => total * itemsOf(factor).length, 1) || 0;
  if (size > MAX_PRODUCT_SIZE) fail(`the result would have more than ${MAX_PRODUCT_SIZE} elements`);
  const { elements } = elementOf(type) as TupleType;
  const factors =
    size === 0 ? [] : args.map((factor, i) => itemsOf(factor).map((item) => converted(item, elements[i]!, i)));
  const rows = Array.from({ length: size }, (_, row) => {
    let stride = size;
    return tupleValue(factors.map((items) => items[Math.floor(row / (stride /= items.length)) % items.length]!));
  });
  return (type.kind === "list" ? listValue : setValue)(rows, elementOf(type));
}

export const setFunctions: Definitions = {
  setunion: define({
    description: "Gives the elements that are in any of the sets.",
    parameters: [aSet("first_set")],
    variadic: aSet("other_sets"),
    returnType: commonSetType,
    call: (args, type) =>
      setValue(
        args.flatMap((set, i) => itemsOf(converted(set, type, i))),
        elementOf(type),
      ),
  }),
  setintersection: filtering(
    "Gives the elements that are in all of the sets.",
    ["first_set"],
    "other_sets",
    intersection,
  ),
  setsubtract: filtering("Gives the elements of one set that are not in another.", ["a", "b"], undefined, difference),
  setproduct: define({
    description: "Gives every way to take one element from each collection.",
    variadic: aValue("sets", "marked", "unknown"),
    returnType: productType,
    call: (args, type) => marksFrom(args, product(args, type)),
  }),
};
