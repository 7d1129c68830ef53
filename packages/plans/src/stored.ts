import { blockType, markSensitive, type ResourceSchema } from "@yuba/providers";
import type { StoredObject } from "@yuba/state";
import {
  CodecError,
  impliedValue,
  markPaths,
  objectValue,
  parseJson,
  stringValue,
  valueFromJson,
  type Value,
} from "@yuba/values";

/**
 * A stored object's attributes, for showing, with sensitive marks. One that the schema does not describe, because it
 * has not been upgraded, is taken as its JSON stands.
 */
export function storedValue(object: StoredObject, schema: ResourceSchema | undefined): Value {
  const marks = object.sensitivePaths.map((path) => ({ path, marks: ["sensitive" as const] }));
  const value = markPaths(decode(object, schema), marks);
  return schema ? markSensitive(value, schema.block) : value;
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
