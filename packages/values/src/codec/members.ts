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

export function memberType(type: Type, slot: Slot): Type {
  if (isCollectionType(type)) return type.element;
  const member =
    type.kind === "object" ? type.attributes.get(slot as string) : (type as TupleType).elements[slot as number];
  if (!member) throw new CodecError(type.kind === "object" ? "there is no such attribute" : "the tuple is too long");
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

/** An attribute that is left out is null. */
export function assembleMapping(type: CollectionType | ObjectType, entries: ReadonlyMap<string, Value>): Value {
  if (type.kind !== "object") {
    if (!commonType(entries.values())) throw new CodecError(MIXED_ELEMENTS);
    return mapValue(entries, type.element);
  }
  const complete = new Map<string, Value>();
  for (const [name, attribute] of type.attributes) complete.set(name, entries.get(name) ?? nullValue(attribute));
  return objectOfSorted(complete, type);
}
