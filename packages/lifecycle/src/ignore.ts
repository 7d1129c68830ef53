import { identical, isMapping, mapValue, nullValue, toSafeInteger, unmark, valueAt, withMarks } from "@yuba/values";
import type { Path, PathStep, Value } from "@yuba/values";
import { elementAt, mapElements, nestOf, type Shape, type Slot } from "./parts.js";

export type IgnoreChanges = "all" | readonly Path[];

/** Puts the prior object's values in place of the wanted ones at the ignored paths. */
export function keepIgnored(prior: Value, wanted: Value, paths: readonly Path[]): Value {
  return paths.reduce((result, path) => keepAt(prior, result, path), wanted);
}

/** The prior object as a configuration would give it: without what only the provider sets. */
export function asConfiguration(shape: Shape, object: Value): Value {
  return mapElements(object, (value, name) => {
    const attribute = shape.attributes.get(name as string);
    if (attribute?.computed && !attribute.optional) return nullValue(value.type);
    const schema = attribute ?? shape.blocks?.get(name as string);
    const nest = schema && nestOf(schema);
    if (!nest) return value;
    if (nest.nesting === "single" || nest.nesting === "group") return asConfiguration(nest.shape, value);
    return mapElements(value, (element) => asConfiguration(nest.shape, element));
  });
}

function keepAt(prior: Value, wanted: Value, path: Path): Value {
  // A last step by key may name an entry that only one side has, so the two containers are compared.
  const last = path.at(-1);
  const key = last?.kind === "index" && last.key.kind === "string" ? last.key.value : undefined;
  const place = key === undefined ? path : path.slice(0, -1);
  const [before, after] = [exactlyAt(prior, place), exactlyAt(wanted, place)];
  if (!before || !after || identical(before, after)) return wanted;
  if (after.type.kind !== "map") return replaceAt(wanted, place, before);
  if (after.kind === "unknown") return wanted;
  if (key === undefined) return replaceAt(wanted, place, before);

  const entries = new Map(isMapping(after) ? after.entries : []);
  const kept = elementAt(unmark(before), key);
  if (kept) entries.set(key, kept);
  else if (!entries.delete(key)) return wanted;
  return replaceAt(wanted, place, withMarks(mapValue(entries, after.type.element), after.marks));
}

/** Like `valueAt`, but as in OpenTofu's `lifecycle` block `.name` reaches only into an object and `["key"]` only into a map. */
export function exactlyAt(value: Value, path: Path): Value | undefined {
  let current: Value | undefined = value;
  for (const step of path) {
    const kind: string | undefined = current?.type.kind;
    current = current && kind !== (step.kind === "attribute" ? "map" : "object") ? valueAt(current, [step]) : undefined;
  }
  return current;
}

function replaceAt(value: Value, [step, ...rest]: Path, replacement: Value): Value {
  if (!step) return replacement;
  if (value.kind === "set") return value;
  const wanted = slotOf(step);
  return mapElements(value, (element, slot) => (slot === wanted ? replaceAt(element, rest, replacement) : element));
}

function slotOf(step: PathStep): Slot | undefined {
  if (step.kind === "attribute") return step.name;
  return step.key.kind === "string"
    ? step.key.value
    : step.key.kind === "number"
      ? toSafeInteger(step.key.value)
      : undefined;
}
