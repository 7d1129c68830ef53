import { withMarks } from "./marks.js";
import { formatNumber, parseNumber } from "./number-text.js";
import { valueAt, type Path } from "./path.js";
import { isLarge, recall } from "./recall.js";
import { lengthRange, refine } from "./refinement.js";
import { setValue } from "./set.js";
import { quoteString } from "./text.js";
import {
  COLLECTION_TYPES,
  isCollectionType,
  objectType,
  tupleType,
  typeEquals,
  withoutOptional,
  type CollectionType,
  type ObjectType,
  type TupleType,
  type Type,
} from "./type.js";
import { MIXED_ELEMENTS, Mismatch, elementTarget, findMismatch, membersOf, unify } from "./unify.js";
import {
  boolValue,
  commonType,
  isMapping,
  isSequence,
  listValue,
  mapOfSorted,
  nullValue,
  numberValue,
  objectOfSorted,
  stringValue,
  tupleValue,
  unknownValue,
  type MappingValue,
  type SequenceValue,
  type UnknownValue,
  type Value,
} from "./value.js";

/** A failure's `message` says what is wrong at `path`. It quotes no value, and the keys of a marked map are marked. */
export type Conversion =
  { readonly ok: true; readonly value: Value } | { readonly ok: false; readonly message: string; readonly path: Path };

/** Converts a value to a type or constraint as the language does, keeping marks and what is known of unknowns. */
export function convert(value: Value, type: Type): Conversion {
  if (type.kind === "dynamic" || typeEquals(value.type, withoutOptional(type))) return { ok: true, value };
  const result = findMismatch(value.type, type) ?? change(value, type);
  if (!(result instanceof Mismatch)) return { ok: true, value: result };
  const path = result.path.map((step, i, all) => {
    if (step.kind !== "index" || step.key.kind !== "string" || !value.containsMarks) return step;
    return { kind: step.kind, key: withMarks(step.key, valueAt(value, all.slice(0, i))?.marks ?? value.marks) };
  });
  return { ok: false, message: result.message, path };
}

/** The types are already known to be convertible. */
function change(value: Value, to: Type): Value | Mismatch {
  if (to.kind === "dynamic" || typeEquals(value.type, to)) return value;
  if (!isLarge(value)) return changeMarked(value, to);
  // A mismatch gathers its path on the way out, so one cannot be given twice.
  let mismatch: Mismatch | undefined;
  const attempt = (): Value | undefined => {
    const result = changeMarked(value, to);
    if (!(result instanceof Mismatch)) return result;
    mismatch = result;
    return undefined;
  };
  return recall(change, [value], attempt, [to]) ?? mismatch!;
}

function changeMarked(value: Value, to: Type): Value | Mismatch {
  const result = changeContent(value, to);
  return result instanceof Mismatch ? result : withMarks(result, value.marks);
}

function changeContent(value: Value, to: Type): Value | Mismatch {
  if (value.kind === "null") return nullValue(resolve(value.type, withoutOptional(to)));
  if (value.kind === "unknown") return changeUnknown(value, resolve(value.type, withoutOptional(to)));
  if (isSequence(value)) return to.kind === "tuple" ? toTuple(value, to) : toListOrSet(value, to as CollectionType);
  if (isMapping(value)) return to.kind === "object" ? toObject(value, to) : toMap(value, to as CollectionType);
  if (value.kind === "number") return stringValue(formatNumber(value.value));
  if (value.kind === "bool") return stringValue(String(value.value));
  if (to.kind === "number") {
    const num = parseNumber(value.value);
    return num ? numberValue(num) : Mismatch.required(to);
  }
  if (value.value === "true" || value.value === "1") return boolValue(true);
  if (value.value === "false" || value.value === "0") return boolValue(false);
  return new Mismatch('a bool is required: "true" or "false", in lower case');
}

/** The wanted type, with each `dynamic` in it replaced by what the given type has there. */
function resolve(given: Type | undefined, wanted: Type): Type {
  if (!given || given.kind === "dynamic") return wanted;
  if (wanted.kind === "dynamic") return given;
  if (isCollectionType(wanted)) {
    const structure = given.kind === "tuple" || given.kind === "object" ? unify(membersOf(given)) : undefined;
    return COLLECTION_TYPES[wanted.kind](resolve(isCollectionType(given) ? given.element : structure, wanted.element));
  }
  if (wanted.kind === "tuple" && given.kind === "tuple") {
    return tupleType(wanted.elements.map((element, i) => resolve(given.elements[i], element)));
  }
  if (wanted.kind !== "object") return wanted;
  const member = (name: string): Type | undefined =>
    given.kind === "map" ? given.element : given.kind === "object" ? given.attributes.get(name) : undefined;
  return objectType(Array.from(wanted.attributes, ([name, type]) => [name, resolve(member(name), type)]));
}

function changeUnknown(value: UnknownValue, to: Type): Value {
  const [min, maxLength] = lengthRange(value);
  const minLength = to.kind === "set" ? Math.min(min, 1) : min;
  return refine(unknownValue(to), { notNull: value.refinement.notNull === true, minLength, maxLength });
}

/** OpenTofu drops the marks of a null element here, and they show in a state's sensitive attributes. */
const plainNull = (value: Value): Value =>
  value.kind === "null" && value.containsMarks ? nullValue(value.type) : value;

function changeEach(items: readonly Value[], target: (index: number) => Type): Value[] | Mismatch {
  const changed: Value[] = [];
  for (const item of items) {
    const result = change(item, target(changed.length));
    if (result instanceof Mismatch) return result.under(changed.length);
    changed.push(result);
  }
  return changed;
}

function toTuple({ items }: SequenceValue, { elements }: TupleType): Value | Mismatch {
  const changed = changeEach(items, (i) => elements[i]!);
  return changed instanceof Mismatch ? changed : tupleValue(changed);
}

function targetFor({ type }: SequenceValue | MappingValue, to: CollectionType): Type | undefined {
  if (!isCollectionType(type)) return elementTarget(type, to);
  return to.element.kind === "dynamic" ? type.element : to.element;
}

function toListOrSet(value: SequenceValue, to: CollectionType): Value | Mismatch {
  if (value.kind === "set" && to.kind === "list" && !value.whollyKnown && value.items.length > 1) {
    return unknownValue(resolve(value.type, withoutOptional(to)));
  }
  const target = targetFor(value, to);
  if (!target) return new Mismatch(MIXED_ELEMENTS);
  let items = changeEach(value.items, () => target);
  if (items instanceof Mismatch) return items;
  if (value.kind === "tuple" && to.kind === "list") items = harmonize(items);
  else if (value.containsMarks) items = items.map(plainNull);
  if (items instanceof Mismatch) return items;
  if (!commonType(items)) return new Mismatch(MIXED_ELEMENTS);
  return (to.kind === "list" ? listValue : setValue)(items, withoutOptional(target));
}

/** Elements converted to a constraint with `dynamic` in it can still differ from each other. */
function harmonize(items: Value[]): Value[] | Mismatch {
  if (items.every(({ type }) => type === items[0]!.type)) return items;
  const type = unify(items.map((item) => item.type));
  return type ? changeEach(items, () => type) : new Mismatch(MIXED_ELEMENTS);
}

function toMap(value: MappingValue, to: CollectionType): Value | Mismatch {
  const target = targetFor(value, to);
  if (!target) return new Mismatch(MIXED_ELEMENTS);
  const keys = [...value.entries.keys()];
  let items = changeEach([...value.entries.values()], () => target);
  if (!(items instanceof Mismatch) && (isCollectionType(target) || target.kind === "object")) items = harmonize(items);
  if (items instanceof Mismatch) {
    const step = items.path.shift();
    return step?.kind === "index" && step.key.kind === "number" ? items.under(keys[step.key.value.small]!) : items;
  }
  if (!commonType(items)) return new Mismatch(MIXED_ELEMENTS);
  const entries = new Map<string, Value>();
  items.forEach((item, i) => entries.set(keys[i]!, item));
  return mapOfSorted(entries, withoutOptional(target));
}

function toObject(value: MappingValue, to: ObjectType): Value | Mismatch {
  const entries = new Map<string, Value>();
  for (const [name, type] of to.attributes) {
    const given = value.entries.get(name);
    if (!given && !to.optional?.has(name)) return new Mismatch(`attribute ${quoteString(name)} is required`);
    const unsuited = given && value.kind === "map" ? findMismatch(given.type, type) : undefined;
    const result = unsuited ?? (given ? change(given, type) : nullValue(withoutOptional(type)));
    if (result instanceof Mismatch) return result.under({ kind: "attribute", name });
    entries.set(name, plainNull(result));
  }
  return objectOfSorted(entries, withoutOptional(to) as ObjectType);
}
