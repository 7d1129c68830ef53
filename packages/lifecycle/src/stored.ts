import { blockType, type ResourceSchema } from "@yuba/providers";
import type { StoredObject } from "@yuba/state";
import { decodeJson, encodeJson, markPaths, parseJson, stringifyJson, unknownAsNull, unmarkDeep } from "@yuba/values";
import type { Path, Type, Value } from "@yuba/values";
import { sensitivePaths, type LiveObject } from "./conversation.js";

type Bookkeeping = Pick<StoredObject, "tainted" | "dependencies" | "createBeforeDestroy" | "skipDestroy">;

export function toStored(object: LiveObject, schema: ResourceSchema, bookkeeping: Bookkeeping): StoredObject {
  return {
    tainted: bookkeeping.tainted,
    schemaVersion: schema.version,
    attributes: encodeJson(unknownAsNull(unmarkDeep(object.value)), blockType(schema.block)),
    sensitivePaths: sensitivePaths(object.value).map(({ path }) => path),
    private: object.private?.length ? object.private : undefined,
    dependencies: bookkeeping.dependencies,
    createBeforeDestroy: bookkeeping.createBeforeDestroy,
    ...(bookkeeping.skipDestroy && { skipDestroy: true }),
  };
}

/** Reads an object that is already under this schema, without asking its provider. Throws a `CodecError` if it is not. */
export function fromStored(stored: StoredObject, schema: ResourceSchema): LiveObject {
  const type = blockType(schema.block);
  const value = decodeJson(withoutDroppedAttributes(stored.attributes ?? "{}", type), type);
  return { value: markedAt(value, stored.sensitivePaths), private: stored.private };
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
  const json = parseJson(text);
  return dropUnknown(json, type) ? stringifyJson(json) : text;
}

function dropUnknown(json: unknown, type: Type): boolean {
  let dropped = false;
  if (Array.isArray(json) && (type.kind === "list" || type.kind === "set")) {
    for (const item of json) dropped = dropUnknown(item, type.element) || dropped;
  } else if (json instanceof Map && (type.kind === "map" || type.kind === "object")) {
    for (const [name, item] of json) {
      const inner = type.kind === "map" ? type.element : type.attributes.get(name);
      dropped = (inner ? dropUnknown(item, inner) : json.delete(name)) || dropped;
    }
  }
  return dropped;
}
