import type { PathStep } from "./path.js";
import { quoteString } from "./text.js";
import {
  COLLECTION_TYPES,
  describeType,
  dynamicType,
  isCollectionType,
  isPrimitiveType,
  objectType,
  tupleType,
  typeEquals,
  type CollectionType,
  type ObjectType,
  type TupleType,
  type Type,
} from "./type.js";
import { numberValue, stringValue } from "./value.js";

// Unifying types and converting between them are each defined in terms of the other.

/** Why a conversion fails. It names no value. */
export class Mismatch {
  readonly path: PathStep[] = [];
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }

  static required(wanted: Type, given?: Type): Mismatch {
    const article = (type: Type): string => `${type.kind === "object" ? "an" : "a"} ${describeType(type)}`;
    return new Mismatch(`${article(wanted)} is required${given ? `, not ${article(given)}` : ""}`);
  }

  /** The same mismatch, seen from the container. */
  under(slot: number | string | PathStep): this {
    if (typeof slot === "object") this.path.unshift(slot);
    else this.path.unshift({ kind: "index", key: typeof slot === "number" ? numberValue(slot) : stringValue(slot) });
    return this;
  }
}

export const MIXED_ELEMENTS = "all elements must have the same type";

/** Whether some values of one type convert to another. A given one may still fail, as `"x"` does to a number. */
export function canConvert(from: Type, to: Type): boolean {
  return !findMismatch(from, to);
}

export function findMismatch(from: Type, to: Type): Mismatch | undefined {
  if (from === to || from.kind === "dynamic" || to.kind === "dynamic") return undefined;
  if (isPrimitiveType(from) && isPrimitiveType(to)) {
    if (from.kind === to.kind || from.kind === "string" || to.kind === "string") return undefined;
  } else if (isCollectionType(to)) {
    if (from.kind === (to.kind === "map" ? "object" : "tuple")) return structureMismatch(from, to);
    if (isCollectionType(from) && (from.kind === "map") === (to.kind === "map")) {
      const inner = findMismatch(from.element, to.element);
      return inner && new Mismatch(`for each element, ${inner.message}`);
    }
  } else if (to.kind === "object" && (from.kind === "object" || from.kind === "map")) {
    return objectMismatch(from, to);
  } else if (to.kind === "tuple" && from.kind === "tuple") {
    if (from.elements.length !== to.elements.length)
      return new Mismatch(`the tuple must have a length of ${to.elements.length}`);
    for (const [i, element] of from.elements.entries()) {
      const inner = findMismatch(element, to.elements[i]!);
      if (inner) return inner.under(i);
    }
    return undefined;
  }
  return Mismatch.required(to, from);
}

export const membersOf = (type: TupleType | ObjectType): Iterable<Type> =>
  type.kind === "tuple" ? type.elements : type.attributes.values();

/** The element type that a tuple's or object's members are converted to on the way into a collection. */
export function elementTarget(from: TupleType | ObjectType, to: CollectionType): Type | undefined {
  if (to.element.kind !== "dynamic") return to.element;
  const members = [...new Set(membersOf(from))];
  if (members.length === 0) return dynamicType;
  const unified = unify(members);
  const undecided = unified?.kind === "dynamic" && to.kind !== "map" && members.some(({ kind }) => kind !== "dynamic");
  return undecided ? undefined : unified;
}

// The type of a tuple or an object is as large as its value, and may be asked about for each instance of a block.
const SMALLEST_REMEMBERED = 32;
const isWide = (type: Type): boolean =>
  type.kind === "tuple"
    ? type.elements.length >= SMALLEST_REMEMBERED
    : type.kind === "object" && type.attributes.size >= SMALLEST_REMEMBERED;
const fitting = new WeakMap<Type, WeakSet<Type>>();

function structureMismatch(from: TupleType | ObjectType, to: CollectionType): Mismatch | undefined {
  if (fitting.get(from)?.has(to)) return undefined;
  const target = elementTarget(from, to);
  if (!target) return new Mismatch(MIXED_ELEMENTS);
  let checked: Type | undefined;
  for (const [slot, member] of from.kind === "tuple" ? from.elements.entries() : from.attributes) {
    const inner = member === checked ? undefined : findMismatch(member, target);
    if (inner) return inner.under(slot);
    checked = member;
  }
  if (isWide(from)) fitting.set(from, (fitting.get(from) ?? new WeakSet()).add(to));
  return undefined;
}

function objectMismatch(from: ObjectType | CollectionType<"map">, to: ObjectType): Mismatch | undefined {
  const missing: string[] = [];
  let first: Mismatch | undefined;
  for (const [name, wanted] of to.attributes) {
    const given = from.kind === "map" ? from.element : from.attributes.get(name);
    // A map may simply not have the optional attribute that its elements do not suit.
    if (to.optional?.has(name) && (!given || from.kind === "map")) continue;
    if (given) first ??= findMismatch(given, wanted)?.under({ kind: "attribute", name });
    else missing.push(quoteString(name));
  }
  if (missing.length === 0) return first;
  return new Mismatch(
    missing.length === 1 ? `attribute ${missing[0]} is required` : `attributes ${missing.join(", ")} are required`,
  );
}

/** The one type that all of these convert to, as for the arms of a conditional; nothing if there is none. */
export function unify(given: Iterable<Type>): Type | undefined {
  const types = [...new Set(given)];
  if (types.length <= 1) return types[0];
  const kinds = new Set(types.map(({ kind }) => kind));
  const undecided = kinds.delete("dynamic");
  if (kinds.has("object") && kinds.has("tuple")) return undefined;
  if (types.some(isPrimitiveType) && types.some((type) => !isPrimitiveType(type) && type.kind !== "dynamic")) {
    return undecided ? dynamicType : undefined;
  }
  if (kinds.size === 1 && !types.some(isPrimitiveType)) return undecided ? dynamicType : unifyOneKind(types);
  if (kinds.size === 2) {
    const viaCollection =
      (kinds.has("map") && kinds.has("object") && unifyThrough("map", types)) ||
      (kinds.has("list") && kinds.has("tuple") && unifyThrough("list", types));
    if (viaCollection) return viaCollection;
  }
  return mostGeneralFirst(types).find((candidate) => acceptingAll(candidate, types));
}

function acceptingAll(candidate: Type | undefined, types: readonly Type[]): Type | undefined {
  return candidate && types.every((type) => canConvert(type, candidate)) ? candidate : undefined;
}

function unifyOneKind(types: readonly Type[]): Type | undefined {
  const first = types[0]!;
  if (isCollectionType(first)) {
    const element = unify((types as CollectionType[]).map((type) => type.element));
    return acceptingAll(element && COLLECTION_TYPES[first.kind](element), types);
  }
  const structures = types as (TupleType | ObjectType)[];
  const kind = first.kind === "tuple" ? "list" : "map";
  if (!types.every((type) => sameShape(type, first))) return asCollection(kind, structures);
  const rows = structures.map((type) => [...membersOf(type)]);
  const members = rows[0]!.map((_, i) => unify(rows.map((row) => row[i]!)));
  if (!members.every((member) => member !== undefined)) return undefined;
  const unified =
    first.kind === "object"
      ? objectType(Array.from(first.attributes.keys(), (name, i) => [name, members[i]!]))
      : tupleType(members);
  return acceptingAll(unified, types) ?? asCollection(kind, structures);
}

function sameShape(a: Type, b: Type): boolean {
  if (a.kind === "tuple" && b.kind === "tuple") return a.elements.length === b.elements.length;
  if (a.kind !== "object" || b.kind !== "object" || a.attributes.size !== b.attributes.size) return false;
  for (const name of a.attributes.keys()) if (!b.attributes.has(name)) return false;
  return true;
}

function asCollection(kind: "list" | "map", structures: readonly (TupleType | ObjectType)[]): Type | undefined {
  const element = unify(structures.flatMap((type) => [...membersOf(type)]));
  return acceptingAll(element && COLLECTION_TYPES[kind](element), structures);
}

const isStructure = (type: Type): type is TupleType | ObjectType => type.kind === "tuple" || type.kind === "object";

function unifyThrough(kind: "list" | "map", types: readonly Type[]): Type | undefined {
  const collection = asCollection(kind, types.filter(isStructure));
  const unified = collection && unify(types.map((type) => (isStructure(type) ? collection : type)));
  return unified?.kind === kind ? unified : undefined;
}

/** `generality` is only a partial order, so each type is ranked by how many of the others it gives way to. */
function mostGeneralFirst(given: readonly Type[]): Type[] {
  const types: Type[] = [];
  for (const type of given) if (!types.some((other) => typeEquals(type, other))) types.push(type);
  const betters = new Map(types.map((type) => [type, types.filter((other) => generality(other, type) > 0).length]));
  return types.sort((a, b) => betters.get(a)! - betters.get(b)!);
}

const PREFERENCES = new Set(["string number", "string bool", "list tuple", "list set", "tuple set", "map object"]);

/** Positive if `a` is the better type to convert both to, negative if `b` is, and zero if neither. */
function generality(a: Type, b: Type): number {
  if (a.kind !== b.kind) {
    if (b.kind === "dynamic" || PREFERENCES.has(`${a.kind} ${b.kind}`)) return 1;
    return a.kind === "dynamic" || PREFERENCES.has(`${b.kind} ${a.kind}`) ? -1 : 0;
  }
  if (isCollectionType(a)) return generality(a.element, (b as CollectionType).element);
  if (!isStructure(a) || !isStructure(b) || !sameShape(a, b)) return 0;
  const others = [...membersOf(b)];
  const votes = Array.from(membersOf(a), (member, i) => generality(member, others[i]!));
  return Number(votes.includes(1)) - Number(votes.includes(-1));
}
