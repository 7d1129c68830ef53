import { blockType, markSensitive, type Identity, type ResourceSchema } from "@yuba/providers";
import type { StoredObject } from "@yuba/state";
import {
  decodeJson,
  decodeUntypedJson,
  encodeJson,
  JsonNumber,
  markPaths,
  parseJson,
  stringifyJson,
  unknownAsNull,
  unknownValue,
  unmarkDeep,
} from "@yuba/values";
import type { JsonObject, Path, Type, Value } from "@yuba/values";
import { sensitivePaths, type LiveObject } from "./conversation.js";

/** What a state notes about an object, beside its value. */
export type Notes = Pick<StoredObject, "tainted" | "dependencies" | "createBeforeDestroy" | "skipDestroy">;

const NO_NOTES: Notes = { tainted: false, dependencies: [], createBeforeDestroy: false };

/** An object as a state keeps it. */
export function toStored(object: LiveObject, schema: ResourceSchema, notes: Notes = NO_NOTES): StoredObject {
  return {
    tainted: notes.tainted,
    schemaVersion: schema.version,
    attributes: encodeJson(unknownAsNull(unmarkDeep(object.value)), blockType(schema.block)),
    sensitivePaths: sensitivePaths(object.value).map(({ path }) => path),
    private: object.private?.length ? object.private : undefined,
    ...(object.identity && { identity: storedIdentity(object.identity) }),
    dependencies: notes.dependencies,
    createBeforeDestroy: notes.createBeforeDestroy,
    skipDestroy: notes.skipDestroy || undefined,
  };
}

function storedIdentity({ version, value }: Identity): StoredObject["identity"] {
  const known = unknownAsNull(value);
  return { version, json: encodeJson(known, known.type) };
}

/** A stored object whose value the caller has already read, under its provider's present schema. */
export function asLive({ private: notes, identity }: StoredObject, value: Value): LiveObject {
  return {
    value,
    private: notes,
    identity: identity && { version: identity.version, value: decodeUntypedJson(identity.json) },
  };
}

/** What a reference to a stored object sees. It is unknown if only the provider could read it, after an upgrade. */
export function fromStored(
  { schemaVersion, attributes, sensitivePaths: paths }: StoredObject,
  schema: ResourceSchema,
): Value {
  const type = blockType(schema.block);
  if (schemaVersion !== schema.version || attributes === undefined) return unknownValue(type);
  return markSensitive(markedAt(decodeJson(withoutDroppedAttributes(attributes, type), type), paths), schema.block);
}

export function markedAt(value: Value, paths: readonly Path[]): Value {
  return paths.length === 0
    ? value
    : markPaths(
        value,
        paths.map((path) => ({ path, marks: ["sensitive"] })),
      );
}

/** Providers may drop an attribute without raising the schema's version, and then cannot read their own objects. */
export function withoutDroppedAttributes(text: string, type: Type): string {
  // The native parser is the quicker way to look at the names, but it would lose digits.
  if (unknownMembers(JSON.parse(text), type).length === 0) return text;
  const json = parseJson(text);
  for (const [object, name] of unknownMembers(json, type)) (object as JsonObject).delete(name);
  return stringifyJson(json);
}

function unknownMembers(json: unknown, type: Type, found: [object, string][] = []): [object, string][] {
  if (typeof json !== "object" || json === null || json instanceof JsonNumber) return found;
  if (Array.isArray(json)) {
    if (type.kind === "list" || type.kind === "set") for (const item of json) unknownMembers(item, type.element, found);
  } else if (type.kind === "map" || type.kind === "object") {
    for (const [name, item] of json instanceof Map ? (json as JsonObject) : Object.entries(json)) {
      const inner = type.kind === "map" ? type.element : type.attributes.get(name);
      if (inner) unknownMembers(item, inner, found);
      else found.push([json, name]);
    }
  }
  return found;
}
