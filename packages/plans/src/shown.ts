// Objects as they are shown. They are for reading, not for a provider: a collection may come back as a structure.
import { blockType, markSensitive, type ResourceSchema } from "@yuba/providers";
import type { StoredObject } from "@yuba/state";
import {
  CodecError,
  impliedValue,
  isMapping,
  isSequence,
  markPaths,
  objectValue,
  parseJson,
  stringValue,
  tupleValue,
  unmarkDeep,
  valueFromJson,
  withMarks,
  type Path,
  type Value,
} from "@yuba/values";
import type { Plan, ResourceChange } from "./model.js";

/**
 * A stored object's attributes, for showing, with sensitive marks. One that the schema does not describe, because it
 * has not been upgraded, is taken as its JSON stands.
 */
export function storedValue(object: StoredObject, schema: ResourceSchema | undefined): Value {
  const value = sensitiveAt(decode(object, schema), object.sensitivePaths);
  return schema ? withSchemaMarks(value, schema) : value;
}

/** A change's `after`, for showing, with its sensitive marks where OpenTofu has them. */
export function plannedValue(change: ResourceChange, schema: ResourceSchema | undefined): Value {
  return schema && change.configuredSensitive ? withSchemaMarks(asConfigured(change), schema) : change.after;
}

/** A change's `after` without the marks that only the schema gave it, if the change tells them apart. */
export function asConfigured({ after, configuredSensitive }: ResourceChange): Value {
  return configuredSensitive ? sensitiveAt(unmarkDeep(after), configuredSensitive) : after;
}

/** A plan for showing and not for applying: what its changes list as `hidden` is marked as sensitive. */
export function withHiddenMarked(plan: Plan): Plan {
  const marked = (change: ResourceChange): ResourceChange => {
    const { hidden, before, after, configuredSensitive } = change;
    if (!hidden) return change;
    const configured = configuredSensitive && [...configuredSensitive, ...hidden];
    return {
      ...change,
      before: sensitiveAt(before, hidden),
      after: sensitiveAt(after, hidden),
      configuredSensitive: configured,
    };
  };
  if (![plan.changes, plan.drift].some((changes) => changes.some(({ hidden }) => hidden))) return plan;
  return { ...plan, changes: plan.changes.map(marked), drift: plan.drift.map(marked) };
}

function sensitiveAt(value: Value, paths: readonly Path[]): Value {
  return markPaths(
    value,
    paths.map((path) => ({ path, marks: ["sensitive"] })),
  );
}

/** A set would take on its elements' marks and be hidden whole, so where the schema marks anything, sets become tuples. */
function withSchemaMarks(value: Value, { block }: ResourceSchema): Value {
  return markSensitive(value, block) === value ? value : markSensitive(withoutSets(value), block);
}

function withoutSets(value: Value): Value {
  if (isSequence(value)) return withMarks(tupleValue(value.items.map(withoutSets)), value.marks);
  if (!isMapping(value)) return value;
  return withMarks(objectValue(Array.from(value.entries, ([key, item]) => [key, withoutSets(item)])), value.marks);
}

function decode({ attributes, flatAttributes }: StoredObject, schema: ResourceSchema | undefined): Value {
  if (attributes === undefined) {
    return objectValue(Array.from(flatAttributes ?? [], ([key, text]) => [key, stringValue(text)]));
  }
  const json = parseJson(attributes);
  try {
    if (schema) return valueFromJson(json, blockType(schema.block));
  } catch (cause) {
    if (!(cause instanceof CodecError)) throw cause;
  }
  return impliedValue(json);
}
