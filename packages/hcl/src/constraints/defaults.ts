import {
  commonType,
  convert,
  isLarge,
  isMapping,
  isSequence,
  listValue,
  mapValue,
  objectValue,
  recall,
  refine,
  setValue,
  tupleValue,
  unify,
  withMarks,
  type MappingValue,
  type SequenceValue,
  type Value,
} from "@yuba/values";

/** Where a type constraint has `optional` attributes with defaults, and what those are. */
export type Defaults =
  | { readonly kind: "collection"; readonly element: Defaults }
  /** By an attribute's name or a tuple's index. A member with no default on it or in it is left out. */
  | { readonly kind: "structure"; readonly members: ReadonlyMap<string | number, MemberDefaults> };

/** What is done for one member of an object or a tuple. */
export interface MemberDefaults {
  /** Stands in for a member that is absent or null. Its own defaults are already filled in. */
  readonly fallback?: Value;
  /** For a member that is given. */
  readonly inner?: Defaults;
}

type Members = Map<string | number, Value>;

/** Fills in absent and null attributes. It checks nothing: convert the result to the constraint's type. */
export function applyDefaults(value: Value, defaults: Defaults | undefined): Value {
  if (!defaults || !(isSequence(value) || isMapping(value))) return value;
  return isLarge(value) ? recall(defaults, [value], () => fillIn(value, defaults)) : fillIn(value, defaults);
}

function fillIn(value: SequenceValue | MappingValue, defaults: Defaults): Value {
  const members: Members = new Map<string | number, Value>(isSequence(value) ? value.items.entries() : value.entries);
  if (defaults.kind === "collection") {
    members.forEach((given, slot) => members.set(slot, applyDefaults(given, defaults.element)));
  } else {
    for (const [slot, member] of defaults.members) {
      const filled = completed(members.get(slot), member);
      if (filled && (isMapping(value) || members.has(slot))) members.set(slot, filled);
    }
  }
  return members.size === 0 ? value : withMarks(container(value.kind, members), value.marks);
}

function completed(given: Value | undefined, { fallback, inner }: MemberDefaults): Value | undefined {
  if (!given || given.kind === "null") return fallback ?? given;
  if (given.kind !== "unknown") return applyDefaults(given, inner);
  return fallback && fallback.kind !== "null" ? refine(given, { notNull: true }) : given;
}

/** A collection whose members can no longer share a type becomes a tuple or an object. */
function container(kind: (SequenceValue | MappingValue)["kind"], members: Members): Value {
  const items = [...members.values()];
  const alike = kind === "tuple" || kind === "object" ? undefined : asOneType(items);
  if (kind === "map" || kind === "object") {
    const entries = Array.from(members.keys(), (key, i) => [String(key), (alike ?? items)[i]!] as const);
    return alike ? mapValue(entries) : objectValue(entries);
  }
  return !alike ? tupleValue(items) : kind === "set" ? setValue(alike) : listValue(alike);
}

function asOneType(items: readonly Value[]): Value[] | undefined {
  const type = unify(items.map((item) => item.type));
  const results = type && items.map((item) => convert(item, type));
  if (!results?.every((result) => result.ok)) return undefined;
  const converted = results.map(({ value }) => value);
  return commonType(converted) && converted;
}
