import type { AttributeSchema, BlockSchema, NestedBlockSchema } from "@yuba/providers";
import {
  dynamicType,
  identical,
  isMapping,
  isSequence,
  listValue,
  mapValue,
  nullValue,
  numberValue,
  objectValue,
  setValue,
  stringValue,
  transform,
  tupleValue,
  unknownValue,
  withMarks,
} from "@yuba/values";
import type { Path, PathStep, Value } from "@yuba/values";

/** A block, or one object of a nested attribute. */
export type Shape = Pick<BlockSchema, "attributes"> & Partial<Pick<BlockSchema, "blocks">>;

/** A nested block or a nested attribute: some number of objects of one shape. */
export interface Nest {
  readonly nesting: NestedBlockSchema["nesting"];
  readonly shape: Shape;
}

export function nestOf(schema: AttributeSchema | NestedBlockSchema): Nest | undefined {
  if ("block" in schema) return { nesting: schema.nesting, shape: schema.block };
  return schema.nested && { nesting: schema.nested.nesting, shape: schema.nested };
}

/** An object's attribute. That of a null object is null, and that of an unknown one unknown. */
export function attributeOf(object: Value, name: string): Value {
  if (isMapping(object)) return object.entries.get(name) ?? nullValue();
  const type = (object.type.kind === "object" && object.type.attributes.get(name)) || dynamicType;
  return object.kind === "unknown" ? unknownValue(type) : nullValue(type);
}

export type Slot = number | string;

export function slotsOf(value: Value): Iterable<readonly [Slot, Value]> {
  return isSequence(value) ? value.items.entries() : isMapping(value) ? value.entries : [];
}

export function elementAt(value: Value, slot: Slot): Value | undefined {
  if (typeof slot === "number") return isSequence(value) ? value.items[slot] : undefined;
  return isMapping(value) ? value.entries.get(slot) : undefined;
}

export function sizeOf(value: Value): number {
  return isSequence(value) ? value.items.length : isMapping(value) ? value.entries.size : 0;
}

export function into(path: Path, parent: Value, slot: Slot): Path {
  const key = typeof slot === "number" ? numberValue(slot) : stringValue(slot);
  const step: PathStep = parent.kind === "object" ? { kind: "attribute", name: `${slot}` } : { kind: "index", key };
  return [...path, step];
}

/** The same kind of container around changed elements; the container itself if none changed. */
export function mapElements(value: Value, change: (element: Value, slot: Slot) => Value): Value {
  let changed = false;
  const entries = Array.from(slotsOf(value), ([slot, element]) => {
    const result = change(element, slot);
    changed ||= result !== element;
    return [`${slot}`, result] as const;
  });
  if (!changed) return value;
  if (isMapping(value)) return withMarks(value.kind === "map" ? mapValue(entries) : objectValue(entries), value.marks);
  const items = entries.map(([, item]) => item);
  return withMarks(
    value.kind === "list" ? listValue(items) : value.kind === "set" ? setValue(items) : tupleValue(items),
    value.marks,
  );
}

/** Identical but for what is known about their unknown parts, which providers need not preserve. */
export function alike(a: Value, b: Value): boolean {
  if (a.whollyKnown || b.whollyKnown) return a === b || identical(a, b);
  const plain = (value: Value): Value =>
    transform(value, (part) => (part.kind === "unknown" ? unknownValue(part.type) : part));
  return identical(a, b) || identical(plain(a), plain(b));
}
