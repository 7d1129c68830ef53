import {
  commonType,
  convert,
  isMapping,
  isSequence,
  listValue,
  mapValue,
  objectValue,
  refine,
  setValue,
  tupleValue,
  unify,
  withMarks,
  type MappingValue,
  type SequenceValue,
  type Type,
  type Value,
} from "@yuba/values";

/** The defaults of a type constraint's `optional` attributes, at one level. */
export interface Defaults {
  readonly type: Type;
  readonly values: ReadonlyMap<string, Value>;
  /** By attribute name, by a tuple's index, or under `""` for the elements of a collection. */
  readonly children: ReadonlyMap<string, Defaults>;
}

/** Fills in absent and null attributes. It checks nothing: convert the result to the constraint's type. */
export function applyDefaults(value: Value, defaults: Defaults | undefined): Value {
  if (!defaults) return value;
  if (isSequence(value)) return withMarks(fillSequence(value, defaults), value.marks);
  return isMapping(value) ? withMarks(fillMapping(value, defaults), value.marks) : value;
}

function fillSequence(value: SequenceValue, { type, children }: Defaults): Value {
  if (value.items.length === 0) return value;
  const items = value.items.map((item, index) =>
    applyDefaults(item, children.get(type.kind === "tuple" ? String(index) : "")),
  );
  const alike = value.kind === "tuple" ? undefined : ofOneType(items);
  return !alike ? tupleValue(items) : value.kind === "set" ? setValue(alike) : listValue(alike);
}

function fillMapping(value: MappingValue, { type, values, children }: Defaults): Value {
  const entries = new Map<string, Value>();
  value.entries.forEach((item, key) =>
    entries.set(key, applyDefaults(item, children.get(type.kind === "object" ? key : ""))),
  );
  for (const [key, fallback] of values) {
    const given = entries.get(key);
    if (!given || given.kind === "null") entries.set(key, applyDefaults(fallback, children.get(key)));
    else if (fallback.kind !== "null") entries.set(key, refine(given, { notNull: true }));
  }
  if (entries.size === 0) return value;
  const alike = value.kind === "map" ? ofOneType([...entries.values()]) : undefined;
  return alike ? mapValue([...entries.keys()].map((key, index) => [key, alike[index]!])) : objectValue(entries);
}

function ofOneType(items: readonly Value[]): Value[] | undefined {
  const type = unify(items.map((item) => item.type));
  if (!type) return undefined;
  const converted: Value[] = [];
  for (const item of items) {
    const result = convert(item, type);
    if (!result.ok) return undefined;
    converted.push(result.value);
  }
  return commonType(converted) && converted;
}
