import { sortedMap } from "./text.js";

/** The type of a value, or a constraint on one. */
export type Type =
  | { readonly kind: "string" }
  | { readonly kind: "number" }
  | { readonly kind: "bool" }
  | { readonly kind: "dynamic" }
  | CollectionType<"list">
  | CollectionType<"set">
  | CollectionType<"map">
  | TupleType
  | ObjectType;

/** A list, set or map, whose elements all have one type. */
export interface CollectionType<Kind extends "list" | "set" | "map" = "list" | "set" | "map"> {
  readonly kind: Kind;
  readonly element: Type;
}

/** A fixed number of elements, each with its own type. */
export interface TupleType {
  readonly kind: "tuple";
  readonly elements: readonly Type[];
}

/** A fixed set of named attributes, each with its own type. */
export interface ObjectType {
  readonly kind: "object";
  /** In code point order. */
  readonly attributes: ReadonlyMap<string, Type>;
  /** Attributes that a conversion may fill with null. Only constraints have these; a value's type never does. */
  readonly optional?: ReadonlySet<string>;
}

/** The type of Unicode text. */
export const stringType: Type = { kind: "string" };
/** The type of every number, whole or not. */
export const numberType: Type = { kind: "number" };
/** The type of `true` and `false`. */
export const boolType: Type = { kind: "bool" };
/** As a constraint, any type. As a value's type, one that is not decided yet. */
export const dynamicType: Type = { kind: "dynamic" };

/** Equal types are usually the same object, which makes comparing them free. */
function interned<Kind extends "list" | "set" | "map">(kind: Kind): (element: Type) => CollectionType<Kind> {
  const known = new WeakMap<Type, CollectionType<Kind>>();
  return (element) => {
    let type = known.get(element);
    if (!type) known.set(element, (type = { kind, element }));
    return type;
  };
}

/** The type of an ordered sequence of one type of element. */
export const listType: (element: Type) => CollectionType<"list"> = interned("list");
/** The type of a collection of distinct elements of one type. */
export const setType: (element: Type) => CollectionType<"set"> = interned("set");
/** The type of a collection of one type of element, by string keys. */
export const mapType: (element: Type) => CollectionType<"map"> = interned("map");

export const COLLECTION_TYPES = { list: listType, set: setType, map: mapType };

/** The type of a sequence with one element of each of these types. */
export function tupleType(elements: readonly Type[]): TupleType {
  return { kind: "tuple", elements };
}

/** The type with these attributes. Only a constraint may name some as `optional`. */
export function objectType(attributes: Iterable<readonly [string, Type]>, optional?: Iterable<string>): ObjectType {
  const names = optional && new Set(optional);
  const sorted = sortedMap(attributes);
  return names?.size ? { kind: "object", attributes: sorted, optional: names } : { kind: "object", attributes: sorted };
}

/** Whether a type is a string, a number or a bool. */
export function isPrimitiveType({ kind }: Type): boolean {
  return kind === "string" || kind === "number" || kind === "bool";
}

/** Whether a type is a list, a set or a map. */
export function isCollectionType(type: Type): type is Extract<Type, CollectionType> {
  return type.kind === "list" || type.kind === "set" || type.kind === "map";
}

/** Whether two types are the same, down to which attributes are optional. */
export function typeEquals(a: Type, b: Type): boolean {
  return matches(a, b, true);
}

/** Whether a type is the constraint with each `dynamic` filled in. Optional attributes must be present. */
export function conforms(type: Type, constraint: Type): boolean {
  return matches(type, constraint, false);
}

function matches(a: Type, b: Type, exactly: boolean): boolean {
  if (a === b || (!exactly && b.kind === "dynamic")) return true;
  if (a.kind !== b.kind) return false;
  if (isCollectionType(a)) return matches(a.element, (b as CollectionType).element, exactly);
  if (a.kind === "tuple") {
    const { elements } = b as TupleType;
    return a.elements.length === elements.length && a.elements.every((each, i) => matches(each, elements[i]!, exactly));
  }
  if (a.kind !== "object") return true;
  const { attributes, optional } = b as ObjectType;
  if (a.attributes.size !== attributes.size) return false;
  for (const [name, type] of a.attributes) {
    const other = attributes.get(name);
    if (!other || !matches(type, other, exactly)) return false;
    if (exactly && !a.optional?.has(name) !== !optional?.has(name)) return false;
  }
  return true;
}

/** Whether `dynamic` appears anywhere in a type. */
export function hasDynamic(type: Type): boolean {
  if (isCollectionType(type)) return hasDynamic(type.element);
  if (type.kind === "tuple") return type.elements.some(hasDynamic);
  if (type.kind === "object") for (const each of type.attributes.values()) if (hasDynamic(each)) return true;
  return type.kind === "dynamic";
}

const strippedTypes = new WeakMap<Type, Type>();

/** The same type with every attribute required, at any depth. */
export function withoutOptional(type: Type): Type {
  if (isCollectionType(type)) {
    const element = withoutOptional(type.element);
    return element === type.element ? type : COLLECTION_TYPES[type.kind](element);
  }
  if (type.kind !== "tuple" && type.kind !== "object") return type;
  let stripped = strippedTypes.get(type);
  if (!stripped) strippedTypes.set(type, (stripped = stripStructure(type)));
  return stripped;
}

function stripStructure(type: TupleType | ObjectType): Type {
  if (type.kind === "tuple") {
    const elements = type.elements.map(withoutOptional);
    return elements.every((each, i) => each === type.elements[i]) ? type : tupleType(elements);
  }
  const attributes = Array.from(type.attributes, ([name, each]) => [name, withoutOptional(each)] as const);
  const same = !type.optional && attributes.every(([name, each]) => each === type.attributes.get(name));
  return same ? type : objectType(attributes);
}

/** A short name for messages: `string`, `list of number`, `object`. */
export function describeType(type: Type): string {
  if (isCollectionType(type)) return `${type.kind} of ${describeType(type.element)}`;
  return type.kind === "dynamic" ? "any type" : type.kind;
}
