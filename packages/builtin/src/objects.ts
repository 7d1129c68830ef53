import { isMapping, nullValue, objectValue, type Value } from "@yuba/values";

/** Null if the object has no such attribute, or is itself null. */
export function attribute(object: Value, name: string): Value {
  return (isMapping(object) ? object.entries.get(name) : undefined) ?? nullValue();
}

export function withAttributes(object: Value, changes: Readonly<Record<string, Value>>): Value {
  const entries = new Map(isMapping(object) ? object.entries : []);
  for (const name in changes) entries.set(name, changes[name]!);
  return objectValue(entries);
}
