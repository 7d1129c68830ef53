import {
  isMapping,
  isSequence,
  listValue,
  mapValue,
  mark,
  nullValue,
  numberValue,
  objectValue,
  setValue,
  stringValue,
  tupleValue,
  withMarks,
  withoutOptional,
  type Path,
  type Value,
} from "@yuba/values";
import { perObject } from "./memo.js";
import type { AttributeSchema, BlockSchema } from "./schema.js";

/** A block, or the inside of a nested attribute. */
type Container = Pick<BlockSchema, "attributes"> & Partial<Pick<BlockSchema, "blocks">>;

/** One member of an object that has a flag, or that leads to members that have it. */
interface Route {
  readonly name: string;
  readonly flagged?: AttributeSchema;
  readonly isCollection: boolean;
  readonly inner: readonly Route[];
}

function routesTo(flag: "sensitive" | "writeOnly"): (container: Container) => readonly Route[] {
  const routes: (container: Container) => readonly Route[] = perObject(({ attributes, blocks }: Container) => {
    const found: Route[] = [];
    for (const [name, attribute] of attributes) {
      const { nested } = attribute;
      const inner = nested ? routes(nested) : [];
      const route = { name, isCollection: nested?.nesting !== "single", inner };
      if (attribute[flag]) found.push({ ...route, flagged: attribute });
      else if (inner.length > 0) found.push(route);
    }
    for (const [name, { nesting, block }] of blocks ?? []) {
      const inner = routes(block);
      if (inner.length > 0) found.push({ name, isCollection: nesting !== "single" && nesting !== "group", inner });
    }
    return found;
  });
  return routes;
}

const sensitiveRoutes = routesTo("sensitive");
const writeOnlyRoutes = routesTo("writeOnly");

/** Marks each attribute that the schema calls sensitive, null and unknown ones too. A set takes its elements' marks. */
export function markSensitive(value: Value, block: BlockSchema): Value {
  return rewrite(value, sensitiveRoutes(block), (member) => mark(member, "sensitive"));
}

/** The same object with every write-only attribute null, and without the marks that its value had. */
export function nullWriteOnly(value: Value, block: BlockSchema): Value {
  return rewrite(value, writeOnlyRoutes(block), (member, { type }) =>
    member.kind === "null" && !member.containsMarks ? member : nullValue(withoutOptional(type)),
  );
}

/** Where an object's write-only attributes are, whether they are set or not. */
export function writeOnlyPaths(value: Value, block: BlockSchema): Path[] {
  const found: Path[] = [];
  const visit = (object: Value, routes: readonly Route[], path: Path): void => {
    if (!isMapping(object)) return;
    for (const { name, flagged, isCollection, inner } of routes) {
      const member = object.entries.get(name);
      if (!member) continue;
      const here: Path = [...path, { kind: "attribute", name }];
      if (flagged) found.push(here);
      if (inner.length === 0) continue;
      if (!isCollection) visit(member, inner, here);
      else for (const [key, item] of keyedItems(member)) visit(item, inner, [...here, { kind: "index", key }]);
    }
  };
  visit(value, writeOnlyRoutes(block), []);
  return found;
}

function keyedItems(value: Value): readonly (readonly [Value, Value])[] {
  if (isSequence(value)) return value.items.map((item, i) => [value.kind === "set" ? item : numberValue(i), item]);
  return isMapping(value) ? Array.from(value.entries, ([key, item]) => [stringValue(key), item]) : [];
}

type Change = (member: Value, attribute: AttributeSchema) => Value;

function rewrite(object: Value, routes: readonly Route[], change: Change): Value {
  if (routes.length === 0 || object.kind !== "object") return object;
  let entries: Map<string, Value> | undefined;
  for (const { name, flagged, isCollection, inner } of routes) {
    const member = object.entries.get(name);
    if (!member) continue;
    const descend = (item: Value): Value => rewrite(item, inner, change);
    let changed = inner.length === 0 ? member : isCollection ? mapItems(member, descend) : descend(member);
    if (flagged) changed = change(changed, flagged);
    if (changed !== member) (entries ??= new Map(object.entries)).set(name, changed);
  }
  return entries ? withMarks(objectValue(entries), object.marks) : object;
}

function mapItems(collection: Value, change: (item: Value) => Value): Value {
  if (isSequence(collection)) {
    const items = collection.items.map(change);
    if (items.every((item, i) => item === collection.items[i])) return collection;
    return withMarks({ list: listValue, set: setValue, tuple: tupleValue }[collection.kind](items), collection.marks);
  }
  if (!isMapping(collection)) return collection;
  const entries = Array.from(collection.entries, ([key, item]) => [key, change(item)] as const);
  if (entries.every(([key, item]) => item === collection.entries.get(key))) return collection;
  return withMarks(collection.kind === "map" ? mapValue(entries) : objectValue(entries), collection.marks);
}
