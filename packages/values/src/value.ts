import { toNum, type Num } from "./number.js";
import { normalize, sortedMap } from "./text.js";
import {
  boolType,
  dynamicType,
  listType,
  mapType,
  numberType,
  stringType,
  typeEquals,
  type CollectionType,
  type ObjectType,
  type TupleType,
  type Type,
} from "./type.js";

/** A label that follows a value through every expression that uses it. */
export type Mark = "sensitive" | "ephemeral" | DeprecationMark;

/** Says that a value came from something deprecated, which `by` names. */
export interface DeprecationMark {
  readonly kind: "deprecated";
  readonly by: string;
  readonly message: string;
}

/** One end of the range that an unknown number lies in. */
export interface Bound {
  readonly value: Num;
  readonly inclusive: boolean;
}

/** What is already certain about an unknown value. */
export interface Refinement {
  readonly notNull?: boolean;
  /** For a string: how it starts. */
  readonly prefix?: string;
  /** For a number. */
  readonly min?: Bound;
  readonly max?: Bound;
  /** For a list, set or map; both are inclusive. */
  readonly minLength?: number;
  readonly maxLength?: number;
}

/** What every kind of value has. */
export interface ValueBase<Kind extends string, T extends Type = Type> {
  readonly kind: Kind;
  readonly type: T;
  /** This value's own marks, without those of its elements. */
  readonly marks: readonly Mark[];
  /** Neither this value nor anything in it is unknown. */
  readonly whollyKnown: boolean;
  /** This value or something in it is marked. */
  readonly containsMarks: boolean;
}

/** What a value with elements has. */
export interface ContainerBase<Kind extends string, T extends Type> extends ValueBase<Kind, T> {
  /** About how much work it is to go through all of it: see `isLarge`. */
  readonly weight: number;
}

/** The absence of a value, which still has a type. */
export type NullValue = ValueBase<"null">;
/** Stands in for a value that only applying will tell. */
export interface UnknownValue extends ValueBase<"unknown"> {
  readonly refinement: Refinement;
}
/** A known `true` or `false`. */
export interface BoolValue extends ValueBase<"bool"> {
  readonly value: boolean;
}
/** A known number. */
export interface NumberValue extends ValueBase<"number"> {
  readonly value: Num;
}
/** Known text, in Unicode's composed form. */
export interface StringValue extends ValueBase<"string"> {
  readonly value: string;
}
/** A known list, whose items may still be unknown. */
export interface ListValue extends ContainerBase<"list", CollectionType<"list">> {
  readonly items: readonly Value[];
}
/** Its items are distinct, in OpenTofu's order, and never marked: their marks move to the set. */
export interface SetValue extends ContainerBase<"set", CollectionType<"set">> {
  readonly items: readonly Value[];
}
/** A known tuple, whose items may still be unknown. */
export interface TupleValue extends ContainerBase<"tuple", TupleType> {
  readonly items: readonly Value[];
}
/** A known map, whose elements may still be unknown. */
export interface MapValue extends ContainerBase<"map", CollectionType<"map">> {
  /** In code point order. */
  readonly entries: ReadonlyMap<string, Value>;
}
/** A known object, whose attributes may still be unknown. */
export interface ObjectValue extends ContainerBase<"object", ObjectType> {
  /** In code point order. */
  readonly entries: ReadonlyMap<string, Value>;
}

/** A value with `items`. */
export type SequenceValue = ListValue | SetValue | TupleValue;
/** A value with `entries`. */
export type MappingValue = MapValue | ObjectValue;
/** An immutable value of the language, tagged by `kind`. */
export type Value = NullValue | UnknownValue | BoolValue | NumberValue | StringValue | SequenceValue | MappingValue;

export const NO_MARKS: readonly Mark[] = [];
export const NO_REFINEMENT: Refinement = {};

/** Whether a value is a known list, set or tuple, and so has `items`. */
export function isSequence(value: Value): value is SequenceValue {
  return value.kind === "list" || value.kind === "tuple" || value.kind === "set";
}

/** Whether a value is a known map or object, and so has `entries`. */
export function isMapping(value: Value): value is MappingValue {
  return value.kind === "object" || value.kind === "map";
}

/** Text of this many characters counts as one value. */
const TEXT_UNIT = 8;

export function weightOf(value: Value): number {
  if (value.kind === "string") return 1 + Math.floor(value.value.length / TEXT_UNIT);
  return "weight" in value ? value.weight : 1;
}

// Every value is made by one of these four, so that the engine sees only four object layouts.

function scalar<V extends Value>(kind: V["kind"], type: Type, value: unknown, marks: readonly Mark[]): V {
  return { kind, type, marks, whollyKnown: true, containsMarks: marks.length > 0, value } as unknown as V;
}

function unknown(type: Type, refinement: Refinement, marks: readonly Mark[]): UnknownValue {
  return { kind: "unknown", type, marks, whollyKnown: false, containsMarks: marks.length > 0, refinement };
}

/** Takes the items as they are: the caller has put them in order and will not change them. */
export function sequence<V extends SequenceValue>(type: V["type"], items: readonly Value[], marks = NO_MARKS): V {
  let whollyKnown = true;
  let containsMarks = marks.length > 0;
  let weight = 1;
  for (const item of items) {
    whollyKnown &&= item.whollyKnown;
    containsMarks ||= item.containsMarks;
    weight += weightOf(item);
  }
  return { kind: type.kind, type, marks, whollyKnown, containsMarks, weight, items } as V;
}

/** Takes the entries as they are: the caller has put them in order and will not change them. */
export function mapping<V extends MappingValue>(
  type: V["type"],
  entries: ReadonlyMap<string, Value>,
  marks = NO_MARKS,
): V {
  let whollyKnown = true;
  let containsMarks = marks.length > 0;
  let weight = 1;
  for (const item of entries.values()) {
    whollyKnown &&= item.whollyKnown;
    containsMarks ||= item.containsMarks;
    weight += weightOf(item);
  }
  return { kind: type.kind, type, marks, whollyKnown, containsMarks, weight, entries } as V;
}

/** The same value with exactly these marks of its own. */
export function remarked<V extends Value>(original: V, marks: readonly Mark[]): V {
  const value: Value = original;
  if (value.kind === "unknown") return unknown(value.type, value.refinement, marks) as V;
  if (!isSequence(value) && !isMapping(value)) {
    return scalar<V>(value.kind, value.type, value.kind === "null" ? undefined : value.value, marks);
  }
  if (marks.length === 0) {
    return (isSequence(value) ? sequence(value.type, value.items) : mapping(value.type, value.entries)) as V;
  }
  const { kind, type, whollyKnown, weight } = value;
  return isSequence(value)
    ? ({ kind, type, marks, whollyKnown, containsMarks: true, weight, items: value.items } as V)
    : ({ kind, type, marks, whollyKnown, containsMarks: true, weight, entries: value.entries } as V);
}

/** Text as a value, put into Unicode's composed form. */
export function stringValue(text: string): StringValue {
  return scalar<StringValue>("string", stringType, normalize(text), NO_MARKS);
}

/** A safe integer or a bigint has 64 bits of precision, as a count has in OpenTofu; another double has 53. */
export function numberValue(value: number | bigint | Num): NumberValue {
  return scalar<NumberValue>("number", numberType, typeof value === "object" ? value : toNum(value), NO_MARKS);
}

const TRUE = scalar<BoolValue>("bool", boolType, true, NO_MARKS);
const FALSE = scalar<BoolValue>("bool", boolType, false, NO_MARKS);

/** `true` or `false` as a value. */
export function boolValue(value: boolean): BoolValue {
  return value ? TRUE : FALSE;
}

const newNull = (type: Type): NullValue => scalar<NullValue>("null", type, undefined, NO_MARKS);
/** Most attributes of most objects are one of these. */
const NULLS = new Map<Type, NullValue>(
  [dynamicType, stringType, numberType, boolType].map((type) => [type, newNull(type)]),
);

/** The null of a type, or of no particular type. */
export function nullValue(type: Type = dynamicType): NullValue {
  return NULLS.get(type) ?? newNull(type);
}

/** An unknown of no particular type cannot be refined. See `refine` for adding to what is known. */
export function unknownValue(type: Type = dynamicType, refinement: Refinement = NO_REFINEMENT): UnknownValue {
  return unknown(type, type.kind === "dynamic" ? NO_REFINEMENT : refinement, NO_MARKS);
}

/** The one type that these values share, overlooking untyped nulls and unknowns; nothing if they differ. */
export function commonType(values: Iterable<Value>): Type | undefined {
  let common = dynamicType;
  for (const { type } of values) {
    if (common.kind === "dynamic") common = type;
    else if (type.kind !== "dynamic" && !typeEquals(common, type)) return undefined;
  }
  return common;
}

export function elementTypeOf(values: Iterable<Value>, fallback: Type): Type {
  for (const { type } of values) if (type.kind !== "dynamic") return type;
  return fallback;
}

/** An untyped null or unknown takes on the element type of the collection that it joins. */
export function asElement(value: Value, type: Type): Value {
  if (value.type.kind !== "dynamic" || type.kind === "dynamic") return value;
  return remarked(value.kind === "null" ? nullValue(type) : unknownValue(type), value.marks);
}

/** The caller sees to it that the items share a type (see `commonType`). `elementType` matters when there are none. */
export function listValue(items: readonly Value[], elementType: Type = dynamicType): ListValue {
  const element = elementTypeOf(items, elementType);
  return sequence<ListValue>(
    listType(element),
    items.map((item) => asElement(item, element)),
  );
}

/** The caller sees to it that the values share a type. `elementType` matters when there are none. */
export function mapValue(entries: Iterable<readonly [string, Value]>, elementType: Type = dynamicType): MapValue {
  return mapOfSorted(sortedMap(entries), elementType);
}

export function mapOfSorted(entries: Map<string, Value>, elementType: Type): MapValue {
  const element = elementTypeOf(entries.values(), elementType);
  entries.forEach((item, key) => {
    if (item.type.kind === "dynamic") entries.set(key, asElement(item, element));
  });
  return mapping<MapValue>(mapType(element), entries);
}

// Values built in a loop have the same structure, so remembering a few recent types lets them share one.
const LARGEST_SHARED_TYPE = 128;
const recentTuples: (TupleType | undefined)[] = [];
/** An object's configuration, plan and result have the same names, and types that differ a little. */
const MOST_ALIKE = 6;
const recentObjects = new Array<readonly ObjectType[]>(1024).fill([]);

/** A tuple of these items, whatever their types. */
export function tupleValue(items: readonly Value[]): TupleValue {
  let type = recentTuples[items.length];
  if (!type?.elements.every((element, i) => element === items[i]!.type)) {
    type = { kind: "tuple", elements: items.map((item) => item.type) };
    if (items.length <= LARGEST_SHARED_TYPE) recentTuples[items.length] = type;
  }
  return sequence<TupleValue>(type, items.slice());
}

/** An object with these attributes. Of two equal names the later wins. */
export function objectValue(entries: Iterable<readonly [string, Value]>): ObjectValue {
  return objectOfSorted(sortedMap(entries));
}

/** `likely` is a type, with no optional attributes, to use if it turns out to be the right one. */
export function objectOfSorted(entries: ReadonlyMap<string, Value>, likely?: ObjectType): ObjectValue {
  if (likely && describes(likely, entries)) return mapping<ObjectValue>(likely, entries);
  const [first = ""] = entries.keys();
  const slot = (entries.size * 131 + first.length * 31 + (first.charCodeAt(0) | 0)) & 1023;
  let type = recentObjects[slot]!.find((recent) => describes(recent, entries));
  if (!type) {
    const attributes = new Map<string, Type>();
    entries.forEach((value, name) => attributes.set(name, value.type));
    type = { kind: "object", attributes };
    if (entries.size <= LARGEST_SHARED_TYPE)
      recentObjects[slot] = [type, ...recentObjects[slot]!.slice(0, MOST_ALIKE - 1)];
  }
  return mapping<ObjectValue>(type, entries);
}

function describes({ attributes }: ObjectType, entries: ReadonlyMap<string, Value>): boolean {
  if (attributes.size !== entries.size) return false;
  for (const [name, value] of entries) if (attributes.get(name) !== value.type) return false;
  return true;
}
