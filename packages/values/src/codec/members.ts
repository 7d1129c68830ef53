import { stepTo, type Slot } from "../path.js";
import { setValue } from "../set.js";
import { isCollectionType, type CollectionType, type ObjectType, type TupleType, type Type } from "../type.js";
import { Mismatch, MIXED_ELEMENTS } from "../unify.js";
import {
  commonType,
  listValue,
  mapValue,
  nullValue,
  objectOfSorted,
  tupleValue,
  unknownValue,
  type Value,
} from "../value.js";
import { CodecError, under } from "./error.js";

// What the JSON and MessagePack codecs have in common: which type each member has, and how members are put together.

export function required(type: Type): CodecError {
  return new CodecError(Mismatch.required(type).message);
}

export function noSuchAttribute(): CodecError {
  return new CodecError("there is no such attribute");
}

export function memberType(type: Type, slot: Slot): Type {
  if (isCollectionType(type)) return type.element;
  const member =
    type.kind === "object" ? type.attributes.get(slot as string) : (type as TupleType).elements[slot as number];
  if (!member) throw type.kind === "object" ? noSuchAttribute() : new CodecError("the tuple is too long");
  return member;
}

export function inMember(error: unknown, { kind }: Type, slot: Slot): unknown {
  return under(error, stepTo({ kind: kind as Value["kind"] }, slot, unknownValue()));
}

export function assembleSequence(type: CollectionType | TupleType, items: readonly Value[]): Value {
  if (type.kind === "tuple") {
    if (items.length < type.elements.length) throw new CodecError("the tuple is too short");
    return tupleValue(items);
  }
  if (!commonType(items)) throw new CodecError(MIXED_ELEMENTS);
  return (type.kind === "list" ? listValue : setValue)(items, type.element);
}

export function assembleMap(type: CollectionType, entries: ReadonlyMap<string, Value>): Value {
  if (!commonType(entries.values())) throw new CodecError(MIXED_ELEMENTS);
  return mapValue(entries, type.element);
}

/** The names are the type's own, in its order. An attribute that `read` does not give is null. */
export function assembleObject(type: ObjectType, read: (name: string) => Value | undefined): Value {
  const entries = new Map<string, Value>();
  type.attributes.forEach((attribute, name) => entries.set(name, read(name) ?? nullValue(attribute)));
  return objectOfSorted(entries, type);
}
