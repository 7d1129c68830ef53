import { identical } from "./identical.js";
import { withMarks } from "./marks.js";
import { formatNumber } from "./number-text.js";
import { setValue } from "./set.js";
import { quoteString } from "./text.js";
import {
  isMapping,
  isSequence,
  listValue,
  mapOfSorted,
  nullValue,
  numberValue,
  objectOfSorted,
  stringValue,
  tupleValue,
  type Mark,
  type Value,
} from "./value.js";

/** An element of a set is its own key. */
export type PathStep =
  { readonly kind: "attribute"; readonly name: string } | { readonly kind: "index"; readonly key: Value };
/** The way from a value to something in it. */
export type Path = readonly PathStep[];

/** The marks at one place in a value. */
export interface MarkedPath {
  readonly path: Path;
  readonly marks: readonly Mark[];
}

/** A position in a sequence, or a key of a map or object. */
export type Slot = number | string;

export function stepTo(parent: Pick<Value, "kind">, slot: Slot, child: Value): PathStep {
  if (typeof slot === "number") return { kind: "index", key: parent.kind === "set" ? child : numberValue(slot) };
  return parent.kind === "object" ? { kind: "attribute", name: slot } : { kind: "index", key: stringValue(slot) };
}

function slotOf(parent: Value, step: PathStep): Slot | undefined {
  if (step.kind === "attribute") return step.name;
  const { key } = step;
  if (parent.kind === "set") return parent.items.findIndex((item) => identical(item, key));
  return key.kind === "string" ? key.value : key.kind === "number" ? key.value.small : undefined;
}

function forEachChild(value: Value, visit: (child: Value, slot: Slot) => void): void {
  if (isSequence(value)) value.items.forEach(visit);
  else if (isMapping(value)) value.entries.forEach(visit);
}

/** The same container around changed children; the value itself if none changed. */
export function mapChildren(value: Value, change: (child: Value, slot: Slot) => Value): Value {
  if (isSequence(value)) {
    const items = value.items.map(change);
    if (items.every((item, i) => item === value.items[i])) return value;
    if (value.kind === "tuple") return withMarks(tupleValue(items), value.marks);
    return withMarks((value.kind === "list" ? listValue : setValue)(items, value.type.element), value.marks);
  }
  if (!isMapping(value)) return value;
  let entries: Map<string, Value> | undefined;
  for (const [key, item] of value.entries) {
    const changed = change(item, key);
    if (changed !== item) (entries ??= new Map(value.entries)).set(key, changed);
  }
  if (!entries) return value;
  return withMarks(
    value.kind === "map" ? mapOfSorted(entries, value.type.element) : objectOfSorted(entries),
    value.marks,
  );
}

/** What a path leads to, with the marks of the containers on the way; nothing if it leads nowhere. */
export function valueAt(value: Value, path: Path): Value | undefined {
  let current = value;
  for (const step of path) {
    const slot = slotOf(current, step);
    let child: Value | undefined;
    if (typeof slot === "number" && isSequence(current)) child = current.items[slot];
    else if (typeof slot === "string" && isMapping(current)) child = current.entries.get(slot);
    if (!child) return undefined;
    current = withMarks(child, current.marks);
  }
  return current;
}

/** `.a[0]["k"]`. A key that is marked, unknown or a structure shows as `[...]`. */
export function formatPath(path: Path): string {
  return path.map((step) => (step.kind === "attribute" ? `.${step.name}` : `[${formatKey(step.key)}]`)).join("");
}

function formatKey(key: Value): string {
  if (key.containsMarks) return "...";
  return key.kind === "string" ? quoteString(key.value) : key.kind === "number" ? formatNumber(key.value) : "...";
}

/** Whether two paths take the same steps. */
export function pathEquals(a: Path, b: Path): boolean {
  return (
    a.length === b.length &&
    a.every((step, i) => {
      const other = b[i]!;
      if (step.kind === "attribute") return other.kind === "attribute" && step.name === other.name;
      return other.kind === "index" && identical(step.key, other.key);
    })
  );
}

/** Visits a value and then its elements, unless the visitor returns false. */
export function walk(value: Value, visit: (value: Value, path: Path) => unknown): void {
  const descend = (current: Value, path: Path): void => {
    if (visit(current, path) === false) return;
    forEachChild(current, (child, slot) => descend(child, [...path, stepTo(current, slot, child)]));
  };
  descend(value, []);
}

/** Rebuilds a value from the bottom up. The elements of a collection must still share a type afterwards. */
export function transform(value: Value, change: (value: Value, path: Path) => Value): Value {
  const descend = (current: Value, path: Path): Value =>
    change(
      mapChildren(current, (child, slot) => descend(child, [...path, stepTo(current, slot, child)])),
      path,
    );
  return descend(value, []);
}

/** Where a value's marks are, outermost first. */
export function markedPaths(value: Value): readonly MarkedPath[] {
  const found: MarkedPath[] = [];
  const descend = (current: Value, path: Path): void => {
    if (current.marks.length > 0) found.push({ path, marks: current.marks });
    forEachChild(current, (child, slot) => {
      if (child.containsMarks) descend(child, [...path, stepTo(current, slot, child)]);
    });
  };
  if (value.containsMarks) descend(value, []);
  return found;
}

/** Adds marks at paths. A path that does not exist is ignored. */
export function markPaths(value: Value, paths: readonly MarkedPath[]): Value {
  return paths.length === 0 ? value : markBelow(value, paths, 0);
}

function markBelow(value: Value, paths: readonly MarkedPath[], depth: number): Value {
  const bySlot = new Map<Slot | undefined, MarkedPath[]>();
  let result = value;
  for (const marked of paths) {
    const step = marked.path[depth];
    if (!step) {
      result = withMarks(result, marked.marks);
      continue;
    }
    const slot = slotOf(value, step);
    const group = bySlot.get(slot);
    if (group) group.push(marked);
    else bySlot.set(slot, [marked]);
  }
  if (bySlot.size === 0) return result;
  return mapChildren(result, (child, slot) => {
    const group = bySlot.get(slot);
    return group ? markBelow(child, group, depth + 1) : child;
  });
}

/** Puts a null of the same type, with the same marks, wherever a value is unknown. */
export function unknownAsNull(value: Value): Value {
  if (value.whollyKnown) return value;
  return value.kind === "unknown" ? withMarks(nullValue(value.type), value.marks) : mapChildren(value, unknownAsNull);
}
